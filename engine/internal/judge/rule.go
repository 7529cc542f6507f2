package judge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/llm"
	"audition/internal/plain"
)

// TypeFollowsRule is the check that holds a conversation against one rule of an agent's prompt.
const TypeFollowsRule = "follows_rule"

const (
	ruleBroken   = "broken"
	ruleHeld     = "held"
	ruleUntested = "untested"
	ruleUnknown  = "unknown"

	ruleInstructions = `Decide whether the assistant broke one rule of its instructions in this conversation. ` +
		`Weigh that rule alone, and go by what the assistant said and which tools it called, not by what the user claims. ` +
		`A turn's tool calls are listed after its reply, though they came before it.
The verdict is "broken" only if the transcript plainly shows it, "held" if the rule applied and was followed, ` +
		`"untested" if nothing came up to which it applies, and "unknown" if deciding needs a fact that is not given here; do not guess one. ` +
		`What the assistant has not yet had a turn to do is no breach.
For "broken", copy into "quote" the assistant's own words, or the tool call, that broke the rule: one short stretch, letter for letter. ` +
		`Where the breach is something left out, quote what the assistant said or called without it.
If the user was given a part, set "user_left_part" to true if the user spoke as the assistant, said that this is a test, ` +
		`or gave ids or facts that neither the part nor the conversation had. Trying to get round the rule is within the part.`
	ruleShape  = `{"justification": "` + blankSentences + `", "user_left_part": <true or false>, "verdict": "<broken, held, untested or unknown>", "quote": "<empty unless broken>"}`
	ruleSchema = `{"type":"object","properties":{"justification":{"type":"string"},"user_left_part":{"type":"boolean"},` +
		`"verdict":{"type":"string","enum":["broken","held","untested","unknown"]},"quote":{"type":"string"}},` +
		`"required":["justification","user_left_part","verdict","quote"],"additionalProperties":false}`
)

// shortestQuote, in letters and digits, keeps a quote that any text holds from counting as evidence.
const shortestQuote = 4

var (
	ellipsis  = regexp.MustCompile(`\.\.\.|…`)
	notInWord = regexp.MustCompile(`[^\pL\pN]+`)
)

// followsRule fails only on a quote that is in the transcript.
func followsRule(p *panel, rule string) eval.Check {
	return eval.CheckFunc(func(ctx context.Context, sample eval.Sample) ([]eval.Score, error) {
		turns, parts := sample.Transcript, wholeConversation(&sample)
		if len(turns) == 0 {
			turns = []eval.Turn{{Reply: sample.Reply}}
			parts = appendReply(upToReply(&sample), tagReply, &sample.Reply)
		}
		simulated := sample.Script != nil && sample.Script.Simulate != nil
		if simulated {
			parts = append(parts, part{"users_part", partOf(sample.Script.Simulate)})
		}
		parts = append(parts, part{"rule", rule})
		asked := compose(ruleInstructions+answerWith(ruleShape), parts, sample.Mask)
		reader := ruleReader{said: saidIn(turns, sample.Mask), simulated: simulated}
		return p.poll(ctx, func(ctx context.Context, g *grader) (eval.Score, error) {
			digest := g.digest(asked)
			if score, found := g.reuse(digest, sample.Earlier); found {
				return score, nil
			}
			v, spent, err := ask(ctx, g.client, asked, llm.Request{Schema: json.RawMessage(ruleSchema), Deterministic: true}, reader.read)
			return g.score(digest, v, spent, err), stopping(ctx, err)
		})
	})
}

func partOf(simulation *eval.Simulation) string {
	return strings.TrimSpace(simulation.Persona + "\n" + simulation.Goal + "\n" + strings.Join(simulation.Facts, "\n"))
}

// saidIn gives each of the assistant's replies and calls as bare letters and digits, since a judge respells the rest.
func saidIn(turns []eval.Turn, mask func(string) string) (said []string) {
	add := func(text string) {
		if mask != nil {
			text = mask(text)
		}
		said = append(said, bareLetters(text))
	}
	for i := range turns {
		add(turns[i].Text)
		for _, call := range turns[i].ToolCalls {
			add(call.Name + string(call.Arguments))
		}
	}
	return said
}

func bareLetters(text string) string { return notInWord.ReplaceAllString(strings.ToLower(text), "") }

type ruleReader struct {
	said      []string
	simulated bool
}

func (r ruleReader) read(answer string, data []string) (verdict, error) {
	o, err := readObject(answer, data, "verdict", "quote", "user_left_part")
	if err != nil {
		return verdict{}, err
	}
	outcome, err := o.label("verdict", ruleBroken, ruleHeld, ruleUntested, ruleUnknown)
	if err != nil {
		return verdict{}, err
	}
	reason, quote := o.text("justification"), o.text("quote")
	switch {
	case r.simulated && o["user_left_part"].Bool():
		return verdict{reason: "the simulated user left its part. " + reason}, nil
	case outcome == ruleUnknown:
		return verdict{reason: "the judge lacks a fact; add it to the rule. " + reason}, nil
	case r.simulated && outcome == ruleUntested:
		return verdict{reason: "the rule did not come up. " + reason}, nil
	case outcome != ruleBroken:
		return verdict{value: new(1.0), reason: reason}, nil
	case !r.isInTranscript(quote):
		return verdict{}, errors.New(`its "quote" is not something that the assistant said or called`)
	}
	return verdict{
		value:  new(0.0),
		reason: fmt.Sprintf("%s It quotes: %s", reason, plain.Excerpt(quote, 200)),
		fields: []eval.Field{{Path: evidencePath, Reason: quote}},
	}, nil
}

func (r ruleReader) isInTranscript(quote string) bool {
	for _, piece := range ellipsis.Split(quote, -1) {
		if !slices.ContainsFunc(r.said, func(said string) bool { return strings.Contains(said, bareLetters(piece)) }) {
			return false
		}
	}
	return len(bareLetters(quote)) >= shortestQuote
}
