package suite

import (
	"audition/engine/suite/internal/adk"
	"audition/engine/suite/internal/levelapp"
	"audition/engine/suite/internal/lex"
	"audition/engine/suite/internal/logs"
	"audition/engine/suite/internal/native"
	"audition/engine/suite/internal/read"
	"audition/engine/suite/internal/rows"
	"audition/engine/suite/internal/sik"
)

// formats is every kind of input file. Where two would take a file, the earlier one does.
var formats = []*read.Format{
	logs.Format,
	adk.Format,
	levelapp.WorkflowFormat,
	levelapp.BatchFormat,
	lex.CallFormat,
	native.ScriptsFormat,
	native.SuiteFormat,
	sik.CandidatesFormat,
	sik.EvalsFormat,
	rows.Format,
	lex.EvaluatorFormat,
}
