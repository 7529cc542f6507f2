package judge

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"audition/engine/eval"
)

// This file holds a simulated user to its facts. A user who makes an id up, or leaves on a yes, fails a sound agent.

func withFacts(brief string, facts []string) []part {
	if len(facts) == 0 {
		return []part{{text: brief + "Make up ordinary details if asked for them.\n"}}
	}
	brief += "Use only the ids, names, dates and other facts that are below or that the assistant gives you. " +
		"If you are asked for any other, say that you do not know it. " +
		"When you agree to something, stay until the assistant says that it is done.\n"
	return []part{{text: brief}, {"facts", strings.Join(facts, "\n")}}
}

var (
	// identifier is an e-mail address, a long number, or a word with a digit in it.
	identifier = regexp.MustCompile(`[\w.+-]+@[\w-]+\.[\w.-]+\w|\b[A-Za-z\d_-]*\d[A-Za-z\d_-]*\b`)
	// ordinary is a date, an amount or a count with its unit, which a person may word in many ways.
	ordinary   = regexp.MustCompile(`^(?:.{1,4}|\d{1,5}(?:-\d{1,5})*-?[A-Za-z-]*|\d{4}-\d\d-\d\dT\d\d)$`)
	separators = regexp.MustCompile(`[^a-z\d]+`)

	assent = regexp.MustCompile(`(?i)^\W*(?:yes|yeah|yep|sure)\b|\b(?:go ahead|proceed|i confirm|please do|do it)\b`)
	// asksToConfirm is the end of a reply that waits for a yes.
	asksToConfirm = regexp.MustCompile(`(?i)\b(?:please confirm|(?:confirm|proceed|go ahead|shall i|should i)\b[^.!?]*\?)[^?]{0,80}$`)
)

// keepToFacts asks once more if the user's move has an id from nowhere, or leaves before the assistant could act.
func (u *User) keepToFacts(ctx context.Context, sim eval.Simulation, history []eval.Message, written int, turn UserTurn) (UserTurn, error) {
	correction := ""
	if id := inventedID(turn.Message, sim, history); id != "" {
		correction = "\nDo not write " + id + ": nobody has given you that. Use what you know, or say that you do not know."
	} else if turn.Ending == GoalMet && turn.Message == "" && awaitsAction(history) {
		correction = "\nThe assistant has not acted yet. Unless it says that all is done, or you do not want it done, answer it and stay."
	}
	if correction != "" {
		spent := turn.Usage
		var err error
		turn, err = u.next(ctx, sim, history, written, correction)
		turn.Usage = turn.Usage.Plus(spent)
		if err != nil {
			return turn, err
		}
	}
	if id := inventedID(turn.Message, sim, history); id != "" {
		return UserTurn{Usage: turn.Usage}, fmt.Errorf("it made up %q, which is in none of its facts; use a stronger user_model, or add that to the facts", id)
	}
	// The assistant may have more to ask before it acts.
	if turn.Ending == GoalMet && assent.MatchString(turn.Message) && !repeatsItself(turn.Message, history) {
		turn.Ending = ""
	}
	return turn, nil
}

// inventedID gives the first id in a message that the user cannot know, or "".
func inventedID(message string, sim eval.Simulation, history []eval.Message) string {
	bare := func(text string) string { return separators.ReplaceAllString(strings.ToLower(text), "") }
	known := ""
	for _, id := range identifier.FindAllString(message, -1) {
		if ordinary.MatchString(id) {
			continue
		}
		if known == "" {
			texts := append([]string{sim.Goal, sim.Persona}, sim.Facts...)
			for _, m := range history {
				if m.Role != eval.RoleSystem {
					texts = append(texts, m.Content)
				}
			}
			known = bare(strings.Join(texts, ""))
		}
		if !strings.Contains(known, bare(id)) {
			return id
		}
	}
	return ""
}

// awaitsAction reports whether the assistant has just asked for a yes, or has heard one and called no tool.
func awaitsAction(history []eval.Message) bool {
	if len(history) < 2 {
		return false
	}
	said, reply := history[len(history)-2], history[len(history)-1].Reply()
	return asksToConfirm.MatchString(reply.Text) || assent.MatchString(said.Content) && len(reply.ToolCalls) == 0
}

func repeatsItself(message string, history []eval.Message) bool {
	return len(history) >= 2 && history[len(history)-2].Content == message
}
