package session

import (
	"fmt"
	"slices"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/tui/internal/keys"
	"audition/tui/internal/session/grid"
)

// gateText gives the verdict that decides a gated run's exit code, and how many of its failures are new.
func gateText(header *eval.Header) string {
	verdicts := map[eval.Status]string{eval.Passed: "The gate passed", eval.Failed: "The gate failed", eval.Errored: "The gate cannot pass"}
	text := verdicts[header.Gate.Status] + ": " + plain.Line(header.Gate.Reason) + "."
	failed := header.Summary.Failed
	switch {
	case header.Baseline == "" || failed == 0:
		return text
	case header.Gate.Broke == 0:
		return text + fmt.Sprintf(" %d of %d failed, in no new way.", failed, header.Summary.Total)
	}
	return text + fmt.Sprintf(" %d of %d failed.", failed, header.Summary.Total)
}

// isNew reports whether a row has a failure that the baseline does not excuse.
func (s *Screen) isNew(row *grid.Row) bool {
	return s.header.Gate != nil && slices.ContainsFunc(s.header.Gate.BrokeFirst, func(broke eval.ScriptOnTarget) bool { return broke.Script == row.ID })
}

// offered leaves comparing out of some hints while there is nothing to compare with.
func (s *Screen) offered(hints []keys.Binding) []keys.Binding {
	if s.hasEarlier || len(s.grid.Outline.Targets) > 1 {
		return hints
	}
	return slices.DeleteFunc(hints, func(b keys.Binding) bool { return b.Help == keys.Compare.Help })
}
