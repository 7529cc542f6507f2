package blame_test

import (
	"fmt"
	"strings"
	"testing"

	"audition/internal/app"
	"audition/internal/mock"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

func TestOneKeyInAComparisonNamesTheChangesThatBreakTogether(t *testing.T) {
	w := tuitest.New(t)
	server := mock.New(t, func(call mock.Call) mock.Answer {
		if strings.Contains(call.Prompt(), "Be strict.") && call.Field("temperature").Int() == 1 {
			return mock.Answer{Text: "No."}
		}
		return mock.Answer{Text: "Yes."}
	})
	const suite = `targets: [{model: openai/a, base_url: %q, system_file: prompt.md, parameters: {temperature: %d}}]
scripts: [{id: refund, interactions: [{user_message: Refund me, checks: [{type: contains, value: "Yes"}]}]}]`
	w.Write("prompt.md", "Be kind.\nBe brief.")
	before := w.Play(w.Suite(fmt.Sprintf(suite, server.URL, 0)))
	w.Write("prompt.md", "Be very kind.\nBe brief.\nBe strict.")
	after := w.Play(w.Suite(fmt.Sprintf(suite, server.URL, 1)))

	w.Open(routes.Compare{A: before, B: after}).Press("B").
		See("2 of 3 changes together break", "+ Be strict.", "- temperature: 0", "+ temperature: 1").Lacks("very kind").Golden("blamed").Sweep()
}

func TestBlameSaysWhyItCannotHelpWithABot(t *testing.T) {
	w := tuitest.New(t)
	w.Open(routes.Compare{A: w.Play(w.Clinic())}).Press("B").See("v1 is not a model target")
}

func TestAScriptThatChecksTheBackendsStateCanBeBlamed(t *testing.T) {
	w := tuitest.New(t)
	job, err := w.App.AgentDemoJob(t.Context(), &app.Choices{}, &app.Gate{})
	if err != nil {
		t.Fatal(err)
	}
	w.Open(routes.Compare{A: w.Play(job.Suite())}).See("refund-twice").Press("B").See("1 of ", " breaks", "only once")
}
