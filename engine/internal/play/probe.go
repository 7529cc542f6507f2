package play

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"audition/engine/eval"
	"audition/engine/internal/judge"
	"audition/engine/internal/reach"
	"audition/internal/plain"
)

// Probe is the result of trying one target or model once.
type Probe struct {
	// Role is target, judge, user model or embedder.
	Role string `json:"role"`
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Detail is the start of the answer, or the error.
	Detail string      `json:"detail"`
	Took   eval.Millis `json:"took_ms"`
	// Warning names the paths that the answer lacked, and what else could not be seen; a line for each.
	Warning string `json:"warning,omitempty"`
}

// Probe tries each target with the first turn that it would get, and each other model with a small task.
func (e *Engine) Probe(ctx context.Context) []Probe {
	var probes []Probe
	var tries []func() (string, error)
	for i, target := range e.suite.Targets {
		probes = append(probes, Probe{Role: reach.RoleTarget, Name: target.Name})
		tries = append(tries, func() (string, error) { return e.tryTarget(ctx, &probes[i]) })
	}
	for _, use := range reach.Models(&e.suite) {
		if use.Role != reach.RoleTarget {
			probes = append(probes, Probe{Role: use.Role, Name: use.Model.Name})
			tries = append(tries, func() (string, error) { return e.tryModel(ctx, use) })
		}
	}
	var all sync.WaitGroup
	for i, try := range tries {
		all.Go(func() {
			started := time.Now()
			answer, err := recovering(try)
			probe := &probes[i]
			probe.OK, probe.Detail, probe.Took = err == nil, plain.Excerpt(answer, 80), eval.MillisOf(time.Since(started))
			if err != nil {
				probe.Detail = e.secrets.Mask(err.Error())
			}
		})
	}
	all.Wait()
	return probes
}

func (e *Engine) tryTarget(ctx context.Context, probe *Probe) (string, error) {
	for key, script := range e.suite.Plan() {
		if key.Target != probe.Name {
			continue
		}
		turn := eval.Interaction{UserMessage: "Hello."}
		if len(script.Interactions) > 0 {
			turn = script.Interactions[0]
		}
		dialogue := e.start(script, key, false).dialogue
		reply, err := dialogue.send(ctx, eval.Request{Script: script, Turn: turn, History: script.Messages, WantState: len(turn.ReferenceState) > 0})
		secrets := e.secrets.With(reply.Secrets...)
		if err := errors.Join(err, dialogue.close(ctx)); err != nil {
			return "", errors.New(secrets.Mask(err.Error()))
		}
		warnings := eval.AbsenceWarnings(probe.Name, reply.Absent)
		for _, what := range observables {
			if why, unseen := reply.Unseen[what]; unseen {
				warnings = append(warnings, "could not see the "+string(what)+": "+why)
			}
		}
		probe.Warning = secrets.Mask(strings.Join(warnings, "\n"))
		return secrets.Mask(reply.Text), nil
	}
	return "no script is played against it", nil
}

func (e *Engine) tryModel(ctx context.Context, use reach.ModelUse) (string, error) {
	use.Model.Retries = new(0)
	switch use.Role {
	case reach.RoleEmbedder:
		client, err := e.pool.Client(use.Model)
		if err != nil {
			return "", err
		}
		_, _, err = client.Embed(ctx, []string{"Hello."})
		return "gave an embedding", err
	case reach.RoleUser:
		user, err := judge.NewUser(use.Model, e.pool)
		if err != nil {
			return "", err
		}
		said, err := user.Next(ctx, eval.Simulation{Goal: "Find out the opening hours."}, nil, 0)
		return e.secrets.Mask(said.Message), err
	}
	reference, err := judge.Reference([]eval.Model{use.Model}, nil, e.pool)
	if err != nil {
		return "", err
	}
	scores, err := reference.Score(ctx, eval.Sample{
		Script: &eval.Script{},
		Turn:   eval.Interaction{UserMessage: "When do you open?", ReferenceReply: new("We open at nine.")},
		Reply:  eval.Reply{Text: "We sell bicycles."},
	})
	switch {
	case err != nil:
		return "", err
	case errored(scores[0]):
		return "", errors.New(scores[0].Reason)
	case scores[0].Status == eval.Passed:
		return "gave a readable verdict, but passed a plainly wrong reply; calibrate it", nil
	}
	return "gave a readable verdict, and failed a wrong reply", nil
}
