package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/internal/wording"
	"audition/store"
)

func (p *program) showCommand() *cobra.Command {
	var script string
	cmd := &cobra.Command{
		Use:   "show [S]",
		Short: "Open a session, the latest unless another is named",
		Long: `Opens a stored session on the screen. With --plain it prints the session's report, or with
--script that script's whole conversations.`,
		Example: `  audition show
  audition show nightly --script refund --plain`,
		Args:              needs(0, 1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			stored, err := p.store.Find(sessionArgument(args))
			if err == nil && script != "" {
				_, err = stored.Script(script)
			}
			if err != nil {
				return err
			}
			if p.onScreen() {
				if _, err := stored.Header(); err != nil {
					return err
				}
				return p.show(cmd.Context(), routes.Session{Session: stored, At: eval.Key{Script: script}})
			}
			return p.write(func(w io.Writer) error { return p.writeSession(w, stored, script) })
		},
	}
	cmd.Flags().StringVar(&script, "script", "", "open at this script; as text, print its whole transcripts")
	return cmd
}

// sessionArgument is the session that a command names, or the latest.
func sessionArgument(args []string) string {
	if len(args) == 0 {
		return "latest"
	}
	return args[0]
}

func (p *program) writeSession(w io.Writer, stored *store.Session, script string) error {
	session, err := app.Outline(stored)
	if err != nil {
		return err
	}
	options := report.ExportOptions{Stored: stored, Labels: p.app.LabelsToShow(stored)}
	if script != "" {
		options.Labels = slices.DeleteFunc(options.Labels, func(label eval.Label) bool { return label.Script != script })
		options.Stored = nil
		err = stored.Batches(false, func(batch *eval.Session) {
			for _, c := range batch.Conversations {
				if c.Script == script {
					session.Conversations = append(session.Conversations, c)
				}
			}
		})
	}
	switch {
	case err != nil:
		return err
	case p.json:
		return report.Export(w, "json", session, options)
	case script == "":
		options.Ranking = p.app.RankingOf(session.Header)
		return options.WriteText(w, session)
	}
	for _, c := range session.Conversations {
		fmt.Fprintf(w, "script %s, target %s, attempt %d: %s\n", plain.Line(c.Script), plain.Line(c.Target), c.Attempt, plain.Line(string(c.Status)))
		for i, turn := range c.Turns {
			writeSaid(w, fmt.Sprintf("%d user", i+1), turn.UserMessage)
			writeReply(w, c.Target, turn)
			writeLabel(w, options.Labels, c.Key, i+1)
		}
		writeScores(w, c.Scores)
		writeLabel(w, options.Labels, c.Key, eval.WholeConversation)
		fmt.Fprintln(w)
	}
	return nil
}

func writeReply(w io.Writer, target string, turn eval.Turn) {
	if turn.Answered && len(turn.ToolCalls) == 0 {
		writeSaid(w, target, turn.Text)
	} else {
		writeSteps(w, target, &turn.Reply)
	}
	writeScores(w, wording.ScoresToShow(&turn))
}

func writeSteps(w io.Writer, target string, reply *eval.Reply) {
	for _, step := range reply.AllSteps() {
		if step.Call == nil {
			if step.Text != "" {
				writeSaid(w, target, step.Text)
			}
			continue
		}
		call := &reply.ToolCalls[*step.Call]
		indent := strings.Repeat("  ", call.Depth)
		writeSaid(w, target+" calls", indent+call.Name+" "+string(call.Arguments))
		switch {
		case call.Replaced != nil:
			writeSaid(w, "", indent+"→ "+call.ResultText()+" (replaced)")
		case call.Answered():
			writeSaid(w, "", indent+"→ "+call.ResultText())
		case call.Unconfirmed:
			writeSaid(w, "", indent+"→ unconfirmed")
		}
	}
}

// writeSaid puts a bar before every line of outside text, so that none can pass for ours.
func writeSaid(w io.Writer, who, text string) {
	for line := range strings.SplitSeq(plain.Log(text), "\n") {
		fmt.Fprintf(w, "│ %-10s %s\n", plain.Line(who), line)
		who = ""
	}
}

func writeScores(w io.Writer, scores []eval.Score) {
	for _, score := range scores {
		value := ""
		if score.Value != nil {
			value = fmt.Sprintf(" %.2f", *score.Value)
		}
		writeSaid(w, "", plain.Line(fmt.Sprintf("[%s] %s%s: %s", score.Status, score.Name, value, score.Reason)))
	}
}

func writeLabel(w io.Writer, labels []eval.Label, key eval.Key, turn int) {
	for _, label := range labels {
		if label.Key == key && label.Turn == turn {
			writeSaid(w, "", fmt.Sprintf("[%s] %s", cmp.Or(label.Verdict(), "note"), label.Remarks()))
		}
	}
}
