package act_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/routes"
	"audition/tui/internal/tuitest"
)

// withoutKeys keeps random typing from reaching a real provider.
func withoutKeys(t *testing.T) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_MODEL") {
			t.Setenv(name, "")
		}
	}
}

func TestNoRunOfKeysBreaksAFrame(t *testing.T) {
	pressed := strings.Fields("n n p c W E r r t s s T x / : i a a F m ! l L Q C Y M y y u 3 d e enter enter enter space tab esc up down down left right end")
	for seed := range 5 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := tuitest.New(t)
			withoutKeys(t)
			session := w.Play(w.Clinic())
			c, err := session.Conversation(eval.Key{Script: "book", Target: "v2", Attempt: 1})
			if err != nil {
				t.Fatal(err)
			}
			ui := w.Open([]routes.Route{
				routes.Step{From: routes.Selection{Session: session, Conversation: c, Turn: 2}},
				routes.Triage{Session: session}, routes.Compare{A: session}, routes.Calibrate{Session: session}, routes.Review{Session: session},
			}[seed])
			r := rand.New(rand.NewPCG(uint64(seed), 0))
			for range 120 {
				ui.Press(pressed[r.IntN(len(pressed))])
			}
			ui.Sweep()
		})
	}
}
