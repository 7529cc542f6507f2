package console

import (
	"strings"
	"testing"
)

func TestATightTableCutsNamesOnlyWhileTheyStayDistinct(t *testing.T) {
	figures := strings.Repeat("9", 56)
	for names, want := range map[[2]string]string{
		{"mistral-small-latest+formal", "mistral-small-latest+warm"}:       " mistral…-latest+formal " + figures,
		{"mistral-small-latest+formal+x", "mistral-large-latest+formal+x"}: " mistral-small-latest+formal+x " + figures,
	} {
		var text strings.Builder
		out := New(&text)
		out.TightTable([][]string{{names[0], figures}, {names[1], figures}}, 0)
		if err := out.Flush(); err != nil || !strings.HasPrefix(text.String(), want+"\n") {
			t.Errorf("got %s", text.String())
		}
	}
}

func TestANoteWrapsBetweenWords(t *testing.T) {
	var text strings.Builder
	out := New(&text)
	out.Note(strings.Repeat("x", 70) + " claude-haiku 5%")
	if err := out.Flush(); err != nil || text.String() != "  "+strings.Repeat("x", 70)+"\n    claude-haiku 5%\n" {
		t.Errorf("got %q", text.String())
	}
}
