package report_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"audition/engine/eval"
	"audition/engine/report"
	"audition/engine/report/internal/render/worddiff"
)

func TestWordDiffMarksWholeWords(t *testing.T) {
	marks := map[worddiff.Kind][2]string{report.SpanRemoved: {"[", "]"}, report.SpanAdded: {"{", "}"}}
	for _, c := range [][3]string{
		{"We have 10 AM on Monday.", "We have a slot on Monday!", "We have [10 AM]{a slot} on Monday[.]{!}"},
		{"Köln", "Koln", "[Köln]{Koln}"},
		{"月曜に予約", "火曜に予約", "[月]{火}曜に予約"},
		{"ok 👩🏽‍🔬", "ok 👩🏽‍🚀", "ok [👩🏽‍🔬]{👩🏽‍🚀}"},
		{"", "new", "{new}"},
	} {
		var got string
		for _, span := range report.WordDiff(c[0], c[1]) {
			got += marks[span.Kind][0] + span.Text + marks[span.Kind][1]
		}
		if got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}

func TestWordDiffLosesNoText(t *testing.T) {
	text := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "bb", " ", " ", "\n", "7", ".", "予", "\xff", "\u200d"}), 0, 400)
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(text.Draw(t, "before"), ""), strings.Join(text.Draw(t, "after"), "")
		var gotBefore, gotAfter string
		for _, span := range report.WordDiff(before, after) {
			if span.Kind != report.SpanAdded {
				gotBefore += span.Text
			}
			if span.Kind != report.SpanRemoved {
				gotAfter += span.Text
			}
		}
		if gotBefore != before || gotAfter != after {
			t.Fatalf("got %q and %q", gotBefore, gotAfter)
		}
	})
}

func TestCurlGivesTheShellTheRequestAsItWas(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("needs a POSIX shell")
	}
	const body = "@it's $(echo no) `echo no` ${BOT_KEY}\n\x1b[2J"
	command := report.Curl(eval.Exchange{
		Method: "POST", URL: "http://127.0.0.1/chat?a=[1]&key=${BOT_KEY}", RequestBody: body,
		RequestHeaders: map[string]string{"X-Key": "Bearer ${BOT_KEY}", "Content-Length": "9"},
	})
	wantNotIn(t, command, "\x1b")
	run := exec.Command(shell, "-c", `curl() { printf '%s\0' "$@"; }; `+command)
	run.Env = []string{"BOT_KEY=k 1"}
	out, err := run.Output()
	want := []string{"--globoff", "-X", "POST", "--url", "http://127.0.0.1/chat?a=[1]&key=k 1", "-H", "X-Key: Bearer k 1", "--data-raw", body, ""}
	if got := strings.Split(string(out), "\x00"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
