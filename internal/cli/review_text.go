package cli

import (
	"fmt"
	"io"
	"strings"

	"audition/engine/eval"
	"audition/internal/plain"
)

func (d *reviewed) writeText(w io.Writer) error {
	var out strings.Builder
	for i := range d.Results {
		d.Results[i].write(&out)
		out.WriteString("\n")
	}
	actions := map[string]int{}
	for _, item := range d.items() {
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

func (r *reviewResult) write(out *strings.Builder) {
	place := fmt.Sprintf("row %d", r.RowIndex+1)
	if ref := r.Ref; ref != nil {
		place = plain.Line(fmt.Sprintf("%s, %s, attempt %d, turn %d", ref.Script, ref.Target, ref.Attempt, ref.Turn))
	}
	fmt.Fprintf(out, "%s: %s\n", place, plain.Excerpt(r.row.Input, 60))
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
