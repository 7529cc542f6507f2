package export

import (
	"bufio"
	"cmp"
	"embed"
	"html/template"
	"io"
	"iter"
	"slices"

	"audition/engine/eval"
	"audition/engine/report/internal/analysis/triage"
	"audition/engine/report/internal/render/worddiff"
	"audition/internal/attempts"
	"audition/internal/plain"
	"audition/internal/scoreboard"
	"audition/internal/values"
	"audition/internal/wording"
)

//go:embed page/page.html page/style.css
var pageFiles embed.FS

// passedShown bounds the transcripts of passed conversations, so that a browser can still open the page.
const passedShown = 2000

type htmlPage struct {
	*overview
	Causes []Cause
	// listed holds, by status, the conversations that have a transcript. Omitted counts the passed ones that have none.
	listed  map[eval.Status][]eval.Key
	Omitted int
	// anchors gives the number of each transcript on the page, from 1.
	anchors map[eval.Key]int
	Labels  Labels
	err     error
}

var transcriptOrder = []eval.Status{eval.Failed, eval.Errored, eval.Pending, eval.Passed, eval.Skipped}

// writeHTML writes one page with no script and nothing to fetch.
func writeHTML(w io.Writer, from Source) (err error) {
	page := &htmlPage{listed: map[eval.Status][]eval.Key{}, anchors: map[eval.Key]int{}, Labels: from.Labels}
	var faults eval.Session
	page.overview, err = survey(from, func(part *eval.Session) {
		attempts.AddFaults(&faults, part)
		page.list(part)
	})
	if err != nil {
		return err
	}
	page.Causes = from.Causes(&faults)
	for _, status := range transcriptOrder {
		for _, key := range page.listed[status] {
			page.anchors[key] = len(page.anchors) + 1
		}
	}
	layout, err := template.New("page.html").Funcs(pageFunctions(page.anchors)).ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	err = layout.Execute(out, page)
	return cmp.Or(err, page.err, out.Flush())
}

func (p *htmlPage) list(part *eval.Session) {
	for i := range part.Conversations {
		switch c := &part.Conversations[i]; {
		case c.Status == eval.Pending && len(c.Turns) == 0:
		case (c.Status == eval.Passed || c.Status == eval.Skipped) && len(p.listed[c.Status]) >= passedShown && p.Labels.byKey[c.Key] == nil:
			p.Omitted++
		default:
			p.listed[c.Status] = append(p.listed[c.Status], c.Key)
		}
	}
}

// Transcripts reads the session again for each status, so that the failed ones come first and none is held.
func (p *htmlPage) Transcripts() iter.Seq[*eval.Conversation] {
	return func(yield func(*eval.Conversation) bool) {
		wanted := true
		shown := 0
		for _, status := range transcriptOrder {
			first, last := shown+1, shown+len(p.listed[status])
			shown = last
			if first > last || p.err != nil {
				continue
			}
			p.err = p.eachConversation(false, func(c *eval.Conversation) {
				if wanted && p.anchors[c.Key] >= first && p.anchors[c.Key] <= last {
					wanted = yield(c)
				}
			})
		}
	}
}

func pageFunctions(anchors map[eval.Key]int) template.FuncMap {
	return template.FuncMap{
		"anchor":     func(key eval.Key) int { return anchors[key] },
		"scoreboard": scoreboard.Table,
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
