package report_test

import (
	"fmt"
	"io"
	"testing"

	"audition/engine/eval"
	"audition/engine/report"
)

// largeSession has 100,000 turns. One conversation in failEvery fails on each of its turns; 0 means none.
func largeSession(turnsEach, failEvery int) *eval.Session {
	var all []eval.Conversation
	for i := range 100_000 / turnsEach {
		turns := make([]eval.Turn, turnsEach)
		for t := range turns {
			turns[t] = turn("We have 10 AM next Monday.", judged("j", 1, "Matches."), pass("metadata:time"))
			if failEvery > 0 && i%failEvery == 0 {
				reason := fmt.Sprintf("The reply omits the appointment time %d and offers a vague slot instead.", i)
				turns[t] = turn("We have a slot next Monday.", judged("j", 0.2, reason), pass("metadata:time"))
			}
			turns[t].Latency, turns[t].Metadata = eval.Millis(i%900+1), eval.Object{"time": "10 AM"}
		}
		all = append(all, talk(fmt.Sprint("script-", i), "bot", 1, turns...))
	}
	s := sessionWith(all...)
	for _, script := range s.Suite.Scripts {
		for t := range script.Interactions {
			script.Interactions[t] = eval.Interaction{UserMessage: "When?", ReferenceReply: new("10 AM"), ReferenceMetadata: eval.Object{"time": "10 AM"}}
		}
	}
	return s
}

func BenchmarkOn100000Turns(b *testing.B) {
	for _, turnsEach := range []int{1, 4} {
		passing, failing := largeSession(turnsEach, 0), largeSession(turnsEach, 2)
		for _, c := range []struct {
			name string
			work func() error
		}{
			{"Compare", func() error { _, err := report.Compare(passing, failing); return err }},
			{"Triage", func() error { return report.Triage(failing, nil).WriteText(io.Discard) }},
			{"Scoreboard", func() error { report.Scoreboard(passing); return nil }},
			{"WriteText", func() error { return report.WriteText(io.Discard, passing) }},
			{"JSON", func() error { return report.Export(io.Discard, "json", passing, report.ExportOptions{}) }},
		} {
			b.Run(fmt.Sprintf("%s/%d-turn", c.name, turnsEach), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := c.work(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
