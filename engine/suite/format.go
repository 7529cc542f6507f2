package suite

import (
	"slices"

	"audition/engine/suite/internal/doc"
)

// inputFormat is a kind of input file.
type inputFormat int

const (
	formatUnknown inputFormat = iota
	formatSuite
	formatWorkflow
	formatBatch
	formatLexCall
	formatScripts
	formatEvals
	formatRows
	formatCandidates
	formatEvaluator
)

// formatOf tells formats apart by their keys. A list is of the format of its first item.
func formatOf(root *doc.Node) inputFormat {
	if root.Is(doc.List) && len(root.Kids) > 0 {
		return entryFormat(&root.Kids[0])
	}
	switch {
	case !root.Is(doc.Map):
		return formatUnknown
	case root.Has("process", "reference_data", "evaluation"):
		return formatWorkflow
	case root.Has("test_batch"):
		return formatBatch
	case root.Has("evaluator_name", "evaluator_config"):
		return formatLexCall
	case isScriptsFile(root):
		return formatScripts
	case root.Has("scripts", "targets", "judges"):
		return formatSuite
	case root.Has(rowListKeys...):
		return formatRows
	case root.Has("patterns", "template", "criteria") || (root.Has("type") && root.Has("checks")):
		return formatEvaluator
	}
	format := entryFormat(root)
	if format == formatUnknown && root.Has("checks", "metrics", "attempts") {
		return formatSuite
	}
	return format
}

func entryFormat(n *doc.Node) inputFormat {
	hasColumn := func(name string) bool {
		return n.Is(doc.Map) && slices.ContainsFunc(n.Kids, func(kid doc.Node) bool { return rowColumn(kid.Key) == name })
	}
	switch {
	case n.Has("interactions", "simulate"):
		return formatScripts
	case n.Has("candidate_type"):
		return formatCandidates
	case hasColumn("output"):
		return formatRows
	case n.Has("input", "ideal_response") && (n.Has("checks", "ideal_response") || n.Get("input").Is(doc.List)):
		return formatEvals
	case hasColumn("input"):
		return formatRows
	default:
		return formatUnknown
	}
}

// isScriptsFile tells a file of scripts from a suite that lists its scripts inline.
func isScriptsFile(root *doc.Node) bool {
	scripts := root.Field("scripts")
	if !scripts.Is(doc.List) || slices.ContainsFunc(scripts.Kids, func(kid doc.Node) bool { return kid.Kind == doc.String }) {
		return false
	}
	return !slices.ContainsFunc(root.Kids, func(kid doc.Node) bool {
		if slices.Contains(scriptsFileKeys, kid.Key) {
			return false
		}
		_, suiteKey := nearestName(kid.Key, suiteKeys)
		return suiteKey
	})
}

func (f *source) failUnknownFormat() {
	for _, field := range f.root.Children() {
		if name, slip := nearestName(field.Key, []string{"targets", "scripts", "interactions", "process", "test_batch", "candidate_type", "input", "output"}); slip {
			f.failAt(field, "unknown key %q; did you mean %q?", field.Key, name)
			return
		}
	}
	if f.root.Kind >= doc.List && f.root.Blank() {
		f.failAt(f.root, "holds no scripts or rows; add at least one")
		return
	}
	f.failAt(f.root, "is not a format that Audition reads; a suite has the keys targets and scripts, a script has interactions, "+
		"a row has input and output, and a table's name ends in .csv (audition init writes a suite to start from)")
}
