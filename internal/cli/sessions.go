package cli

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"audition/engine/eval"
	"audition/internal/plain"
	"audition/internal/routes"
	"audition/store"
)

func (p *program) sessionsCommand() *cobra.Command {
	var remote bool
	var repository string
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List the stored sessions, newest first",
		Example: `  audition sessions
  audition sessions --remote`,
		Args: needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case remote || repository != "":
				return p.printSessions(p.app.RemoteSessions(cmd.Context(), repository))
			case p.onScreen():
				return p.show(cmd.Context(), routes.Home{})
			}
			return p.listSessions()
		},
	}
	cmd.Flags().BoolVar(&remote, "remote", false, "list the shared repository's sessions")
	addRepositoryFlag(cmd, &repository)
	return cmd
}

func (p *program) listSessions() error { return p.printSessions(p.store.List()) }

func (p *program) printSessions(listings []store.Listing, err error) error {
	if err != nil {
		return err
	}
	headers := []eval.Header{}
	for _, listing := range listings {
		if listing.Err != nil {
			p.notice("warning: %s", listing.Err)
			continue
		}
		headers = append(headers, listing.Header)
	}
	return output(p, headers, func(w io.Writer) error {
		if len(headers) == 0 {
			_, err := fmt.Fprintln(w, "No sessions yet. Try `audition demo`, or write a suite with `audition init`.")
			return err
		}
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tSTARTED\tSTATUS\tPASSED\tFAILED\tERRORED\tNAME")
		for _, h := range headers {
			passed := fmt.Sprintf("%d/%d", h.Summary.Passed, h.Summary.Total)
			if h.Summary.Unjudged > 0 {
				passed = "not judged"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%s\n", plain.Line(h.ID), h.StartedAt.Local().Format(time.DateTime),
				plain.Line(string(h.Status)), passed, h.Summary.Failed, h.Summary.Errored, plain.Line(h.Name+" "+h.Shard))
		}
		return table.Flush()
	})
}
