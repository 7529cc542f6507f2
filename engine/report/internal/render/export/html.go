package export

import (
	"bufio"
	"embed"
	"html/template"
	"io"
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/triage"
	"audition/engine/report/internal/render/worddiff"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/internal/wording"
)

//go:embed page/page.html page/style.css
var pageFiles embed.FS

// passedShown bounds the transcripts of passed conversations, so that a browser can still open the page.
const passedShown = 2000

type htmlPage struct {
	Title, Counts string
	Notes         []string
	View          Overview
	// Transcripts have the failed ones first. Omitted counts the passed ones left out.
	Transcripts []*eval.Conversation
	Omitted     int
}

// writeHTML writes one page with no script and nothing to fetch.
func writeHTML(w io.Writer, from Source) error {
	s := from.Session
	summary := eval.Summarize(s.Conversations)
	page := htmlPage{
		Title: wording.SessionTitle(s.Name, s.ID), Counts: plain.Count(summary.Total, "conversation") + ": " + wording.Counts(summary),
		Notes: SessionNotes(s, summary), View: from.Overview(),
	}
	anchors := page.listTranscripts(s)
	layout, err := template.New("page.html").Funcs(pageFunctions(anchors)).ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := layout.Execute(out, page); err != nil {
		return err
	}
	return out.Flush()
}

// listTranscripts returns the number of each transcript on the page, from 1.
func (p *htmlPage) listTranscripts(s *eval.Session) map[eval.Key]int {
	anchors := make(map[eval.Key]int)
	for _, status := range []eval.Status{eval.Failed, eval.Errored, eval.Pending, eval.Passed} {
		shown := 0
		for i := range s.Conversations {
			c := &s.Conversations[i]
			if c.Status != status || (status == eval.Pending && len(c.Turns) == 0) {
				continue
			}
			if shown++; status == eval.Passed && shown > passedShown {
				p.Omitted++
				continue
			}
			p.Transcripts = append(p.Transcripts, c)
			anchors[c.Key] = len(p.Transcripts)
		}
	}
	return anchors
}

func pageFunctions(anchors map[eval.Key]int) template.FuncMap {
	return template.FuncMap{
		"anchor":     func(key eval.Key) int { return anchors[key] },
		"text":       plain.Text,
		"diff":       worddiff.Diff,
		"mark":       plain.Sign,
		"grade":      func(score eval.Score) string { return GradeText(&score) },
		"place":      wording.Place,
		"fieldLines": FieldLines,
		"jsonText":   values.JSONText[eval.Object],
		"duration":   func(m eval.Millis) string { return plain.Duration(m.Duration()) },
		"percent":    func(share float64) float64 { return wording.Rounded(share*100, 1) },
		"rest":       func(share float64) float64 { return wording.Rounded((1-share)*100, 1) },
		"height": func(count int, bars [10]int) int {
			return (count*100 + slices.Max(bars[:]) - 1) / max(slices.Max(bars[:]), 1)
		},
		"steps":  func(turn eval.Turn) []eval.Step { return stepsOf(&turn.Reply) },
		"callAt": func(turn eval.Turn, place *int) *eval.ToolCall { return &turn.ToolCalls[*place] },
		"next":   func(index int) int { return index + 1 },
		"unexplained": func(c *eval.Conversation) string {
			if c.Status == eval.Errored && len(c.Outcome().Faults) == 0 {
				return triage.NothingMeasured(c)
			}
			return ""
		},
	}
}
