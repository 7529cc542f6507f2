package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
)

func (p *program) reviewCommand() *cobra.Command {
	var f app.ReviewOptions
	cmd := &cobra.Command{
		Use:   "review FILE|S --judge MODEL",
		Short: "Have a model review replies, and queue those that need a person",
		Long: `Has a model review each row of a file, or each reply of a session. What the model approves with
confidence is done. The rest goes to a queue for people, the most pressing first.
If a row has an output_b, the model compares its two outputs.`,
		Example: `  audition review rows.jsonl --judge openai/gpt-5.4-mini
  audition review latest --failures --split --judge anthropic --queue triage`,
		Args:              needs(1, 1),
		ValidArgsFunction: p.completeSessions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.Judge == "" {
				return errors.New("name the model that reviews, such as --judge openai/gpt-5.4-mini")
			}
			if !p.json {
				f.OnStart = func(rows int) { p.notice("reviewing %s", plain.Count(rows, "row")) }
			}
			done, err := p.app.Review(cmd.Context(), args[0], f)
			if err != nil {
				return err
			}
			return cmp.Or(output(p, done, func(w io.Writer) error { return writeReviewed(w, done) }), done.Outcome())
		},
	}
	flags := cmd.Flags()
	addTableFlags(flags, &f.Columns, &f.Sheet)
	flags.StringVar(&f.Judge, "judge", "", "the provider/model that reviews, or the name of one of the session's judges")
	flags.StringVar(&f.Queue, "queue", app.DefaultReviewQueue, "the queue for escalated replies; it is created if need be")
	flags.BoolVar(&f.Pick.Failures, "failures", false, "of a session, review the turns that failed")
	flags.BoolVar(&f.Pick.Split, "split", false, "of a session, review the turns on which the judges disagree")
	flags.Var((*countFlag)(&f.Pick.Sample), "sample", "of a session, review this many turns, at random")
	return cmd
}

func writeReviewed(w io.Writer, d *app.Reviewed) error {
	var out strings.Builder
	for i := range d.Results {
		writeReviewResult(&out, &d.Results[i])
		out.WriteString("\n")
	}
	actions := map[string]int{}
	for _, item := range d.Items() {
		actions[item.Review.Action]++
	}
	fmt.Fprintf(&out, "%d approved, %d for light review, %d for full review\n",
		actions["auto_approve"], actions["light_review"], actions["full_review"])
	if d.Usage.Calls > 0 {
		fmt.Fprintf(&out, "%s, cost %s\n", plain.Count(d.Usage.Calls, "call"), plain.Cost(d.Usage.Cost))
	}
	if escalated := actions["light_review"] + actions["full_review"]; escalated > 0 {
		fmt.Fprintf(&out, "%d added to the queue %q", d.Enqueued, d.Queue)
		if escalated > d.Enqueued {
			fmt.Fprintf(&out, ", %d already there", escalated-d.Enqueued)
		}
		out.WriteString("\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func writeReviewResult(out *strings.Builder, r *app.ReviewResult) {
	place := fmt.Sprintf("row %d", r.RowIndex+1)
	if ref := r.Ref; ref != nil {
		place = plain.Line(fmt.Sprintf("%s, %s, attempt %d, turn %d", ref.Script, ref.Target, ref.Attempt, ref.Turn))
	}
	fmt.Fprintf(out, "%s: %s\n", place, plain.Excerpt(r.Item.Input, 60))
	if r.PairReview == nil {
		writeReview(out, "", r.Review)
		return
	}
	if r.Reviewed {
		fmt.Fprintf(out, "  winner %s, delta %+.3f\n", *r.Winner, *r.Delta)
	} else {
		out.WriteString("  no winner, as a review is missing\n")
	}
	writeReview(out, "a: ", &r.A)
	writeReview(out, "b: ", &r.B)
}

func writeReview(out *strings.Builder, prefix string, review *eval.Review) {
	opinion := fmt.Sprintf("%s, confidence %g", review.Recommendation, review.Confidence)
	if review.Error != "" {
		opinion = "error"
	}
	fmt.Fprintf(out, "  %s%s (%s) %s\n", prefix, review.Action, opinion, plain.Line(review.Explanation))
	for _, issue := range review.Issues {
		fmt.Fprintf(out, "    - %s\n", plain.Line(strings.TrimPrefix(issue.Severity+": "+issue.Description, ": ")))
	}
}
