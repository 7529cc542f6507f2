package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAReportNeverReplacesAnInput(t *testing.T) {
	t.Parallel()
	const rows = "input,output,expected\nhi,Hello,Hello\n"
	p := newProject(t)
	p.write("rows.csv", rows)
	p.write("audition.yaml", "scripts: rows.csv")
	p.start("run", "-o", "report.csv").exits(0)
	for _, args := range [][]string{
		{"run", "rows.csv", "-o", "rows.csv"}, {"run", "-o", "./rows.csv"}, {"rescore", "latest", "-o", "rows.csv"}, {"resume", "latest", "-o", "rows.csv"},
		{"export", "-o", "rows.csv"}, {"export", "-f", "json", "-o", "audition.yaml"},
	} {
		if said := p.start(args...).exits(exitBadInput).stderr.String(); !strings.Contains(said, "give -o another name") {
			t.Errorf("%v: %s", args, said)
		}
	}
	if now, _ := os.ReadFile(filepath.Join(p.dir, "rows.csv")); string(now) != rows {
		t.Errorf("the rows became %q", now)
	}
	p.start("run", "-o", "report.csv").exits(0)
}

func TestARunThatIsTooLargeIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("rows.csv", "input,output,expected\n"+strings.Repeat("hi,Hello,Hello\n", 100))
	for _, command := range []string{"run", "check"} {
		said := p.start(command, "rows.csv", "--attempts", "1000000").exits(exitBadInput).stderr.String()
		if !strings.Contains(said, "100000000 conversations, and the limit is 1000000") {
			t.Errorf("%s: %s", command, said)
		}
	}
}

func TestDeepArgumentsAreRefusedButStillBreakABan(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		depth, code int
		check       string
	}{{50, 0, "tool: f"}, {9990, 3, "tool: f"}, {900, 3, "tool: f"}, {900, 1, "tool: f, negate: true"}} {
		deep := strings.Repeat(`{"a":`, c.depth) + "1" + strings.Repeat("}", c.depth)
		bot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"text": "Done", "calls": [{"name": "f", "arguments": %s}]}`, deep)
		}))
		p := newProject(t)
		p.write("audition.yaml", fmt.Sprintf("targets: [{url: %q, response: {agent_reply: text, tool_calls: calls}}]\n"+
			"scripts: [{id: s, interactions: [{user_message: hi, checks: [{type: tool_call, %s}]}]}]", bot.URL, c.check))
		p.start("run").exits(c.code)
		bot.Close()
		for _, format := range []string{"levelapp", "lex-eval"} {
			if size := p.start("export", "-f", format).exits(0).stdout.Len(); size > 100*len(deep) {
				t.Errorf("%d bytes of arguments make %d of %s", len(deep), size, format)
			}
		}
	}
}
