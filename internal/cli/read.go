package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"audition/engine/report"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
)

func (p *program) readCommand() *cobra.Command {
	var choices app.Choices
	cmd := &cobra.Command{
		Use:   "read FILE...",
		Short: "Open logs to read and take notes on, with no check and no verdict",
		Long: `Stores the conversations of logs as a session, and opens it. Nothing is judged and nothing is called.
Notes that you took on the same conversations before are shown again.`,
		Example: "  audition read logs.jsonl",
		Args:    needs(1, -1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			stored, err := p.app.Read(cmd.Context(), paths, choices)
			if err != nil {
				return err
			}
			if p.onScreen() {
				return p.show(cmd.Context(), routes.Session{Session: stored})
			}
			header, err := stored.Header()
			if err != nil {
				return err
			}
			return p.write(func(w io.Writer) error {
				if p.json {
					return p.app.ExportTo(w, app.Export{Session: stored.Path(), Format: "json"})
				}
				_, err := fmt.Fprintf(w, "Read %s into session %s. Open it with: audition show %[2]s\n", plain.Count(header.Summary.Total, "conversation"), header.ID)
				return err
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&choices.Name, "name", "", "the session's name (default: the file's)")
	flags.BoolVar(&choices.SkipBad, "skip-bad", false, skipBadHelp)
	flags.StringArrayVar(&choices.OnlyScripts, "script", nil, "only the conversation with this id (repeatable)")
	addTableFlags(flags, &choices.Columns, &choices.Sheet)
	return cmd
}

func (p *program) notesCommand() *cobra.Command {
	var rename, to string
	cmd := &cobra.Command{
		Use:   "notes [S]",
		Short: "List a session's labels and notes by category, the commonest first",
		Long: `Lists what people have noted on a session's conversations, grouped by category. It shows which
kinds of failure are commonest, and so which checks to write first.`,
		Example: `  audition notes latest
  audition notes latest --rename "no confirm" --to "acts without asking"`,
		Args:              needs(0, 1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			stored, err := p.store.Find(sessionArgument(args))
			if err == nil && rename != "" {
				err = p.app.RenameCategory(stored, rename, to)
			}
			if err != nil {
				return err
			}
			labels, err := p.app.LabelList(stored)
			if err != nil {
				return err
			}
			if p.onScreen() && rename == "" {
				return p.show(cmd.Context(), routes.Modes{Session: stored})
			}
			notes := report.NotesOf(labels)
			return output(p, notes, notes.WriteText)
		},
	}
	cmd.Flags().StringVar(&rename, "rename", "", "the category to rename")
	cmd.Flags().StringVar(&to, "to", "", "its new name; the name of another category merges the two")
	cmd.MarkFlagsRequiredTogether("rename", "to")
	return cmd
}
