package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"audition/internal/app"
	"audition/internal/console"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/internal/wording"
)

// runsShown keeps the rows of a history narrow enough for a log.
const runsShown = 30

func (p *program) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history [NAME]",
		Short: "Show each script across the runs of a suite",
		Long: `Shows how each script came out in every run of one name, oldest first. For a script that fails,
it says since which run and commit, and what changed in the prompt or the model then. It also
marks the scripts that are flaky.

Without NAME, it takes the name of the latest run. Runs of only some scripts are left out.`,
		Example: `  audition history
  audition history nightly --json`,
		Args:              needs(0, 1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			history, err := p.app.History(strings.Join(args, ""))
			if err != nil {
				return err
			}
			if p.onScreen() {
				return p.show(cmd.Context(), routes.History{Name: history.Name, Read: history})
			}
			return output(p, history, func(w io.Writer) error { return writeHistory(w, history) })
		},
	}
}

func writeHistory(w io.Writer, h *app.History) error {
	out := console.New(w)
	out.Line("History of %s: %s", h.Name, h.Headline())
	first := max(len(h.Sessions)-runsShown, 0)
	out.Line("From %s to %s", h.Sessions[first], h.Sessions[len(h.Sessions)-1])
	out.Blank()

	scripts := h.Pressing()
	several := h.SeveralTargets()
	nameOf := func(s *app.ScriptHistory) string {
		if several {
			return wording.ScriptTitle(s.Script, s.Target)
		}
		return plain.Excerpt(s.Script, wording.NameLimit)
	}
	var rows [][]string
	for _, script := range scripts {
		var signs strings.Builder
		for _, status := range script.Statuses[first:] {
			signs.WriteString(strings.ReplaceAll(status.Sign(), " ", "_"))
		}
		rows = append(rows, []string{nameOf(script), signs.String(), script.Finding(h.Sessions)})
	}
	out.Table(rows)

	told := make(map[[2]string]bool)
	for _, script := range scripts {
		if len(script.Changes) == 0 || told[[2]string{*script.FailingSince, script.Target}] {
			continue
		}
		told[[2]string{*script.FailingSince, script.Target}] = true
		out.Blank()
		out.Line("Changed for %s in %s:", script.Target, h.Sessions[script.Since])
		for _, change := range script.Changes {
			title, removed, added := wording.ChangeDiff(change)
			out.Line("  @@ %s", title)
			for _, line := range append(removed, added...) {
				out.Line("  %s", line)
			}
		}
	}
	if h.LeftOut > 0 {
		out.Blank()
		out.Line("Left out: %s of this name, such as runs of only some scripts.", plain.Count(h.LeftOut, "other session"))
	}
	return out.Flush()
}
