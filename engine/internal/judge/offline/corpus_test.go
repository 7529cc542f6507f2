package offline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"audition/engine/eval"
	"audition/internal/corpus"
)

// mostErrors is the share of wrong replies that may pass, and of right ones that may fail.
const mostErrors = 0.05

// tally counts the judge's answers on right and on wrong replies.
type tally struct{ right, wrong, wrongPasses, wrongFailures, decided int }

func (c *tally) add(isRight bool, status eval.Status) {
	if isRight {
		c.right++
	} else {
		c.wrong++
	}
	switch {
	case status == eval.Errored:
		return
	case status == eval.Passed && !isRight:
		c.wrongPasses++
	case status == eval.Failed && isRight:
		c.wrongFailures++
	}
	c.decided++
}

func (c *tally) require(t *testing.T, name string, leastDecided float64) {
	t.Helper()
	decided := float64(c.decided) / float64(c.right+c.wrong)
	t.Logf("%s: passed %d of %d wrong, failed %d of %d right, decided %.1f%%", name, c.wrongPasses, c.wrong, c.wrongFailures, c.right, 100*decided)
	if float64(c.wrongPasses) > mostErrors*float64(c.wrong) || float64(c.wrongFailures) > mostErrors*float64(c.right) || !(decided >= leastDecided) {
		t.Errorf("%s: want at most 5%% of each error, and %.0f%% decided", name, 100*leastDecided)
	}
}

func decoder(t *testing.T, path string) *json.Decoder {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return json.NewDecoder(bytes.NewReader(data))
}

type pair struct {
	ID, Input, Expected, Output string
	Label                       float64
}

// measure holds the judge to its bounds on a file, and reports each part of the file too.
func measure(t *testing.T, path string, leastRight, leastDecided float64, partOf func(line int, p pair) string) {
	t.Helper()
	var all tally
	parts := map[string]*tally{}
	for line, rows := 1, decoder(t, path); rows.More(); line++ {
		var p pair
		if err := rows.Decode(&p); err != nil {
			t.Fatal(err)
		}
		status, part := Grade(p.Input, p.Expected, p.Output).Status, partOf(line, p)
		parts[part] = cmp.Or(parts[part], &tally{})
		parts[part].add(p.Label >= leastRight, status)
		all.add(p.Label >= leastRight, status)
	}
	all.require(t, "all", leastDecided)
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		t.Logf("%s: %+v", part, *parts[part])
	}
}

// Rules are written with the odd lines, or the "train" or "studied" rows, in view. The others only confirm them.
func byLine(line int, _ pair) string { return []string{"even lines", "odd lines"}[line%2] }
func byID(_ int, p pair) string      { return strings.Split(p.ID, "/")[0] }

func TestOnShortAnswers(t *testing.T) { measure(t, corpus.Path(t, "qa.jsonl"), 1, 0.75, byLine) }

func TestOnParaphrases(t *testing.T) { measure(t, corpus.Path(t, "paraphrases.jsonl"), 1, 0, byID) }

// People gave 4 of 5 or more to sentences that differ only in details that do not matter.
func TestOnSimilarSentences(t *testing.T) { measure(t, corpus.Path(t, "stsb.jsonl"), 4, 0, byLine) }

// The pairs are model-written and model-labelled.
func TestOnChattyReplies(t *testing.T) { measure(t, "testdata/chatty.jsonl", 1, 0, byID) }

var (
	digits      = regexp.MustCompile(`\d+`)
	nounPhrase  = regexp.MustCompile(`\b(?:the|your) ([a-z]{5,})\b`)
	affirmation = regexp.MustCompile(`\b(is|are|was|will|has|does) `)
)

func TestOnAlteredDialogues(t *testing.T) {
	var file struct{ Scripts []eval.Script }
	if err := decoder(t, corpus.Path(t, "dialogues.json")).Decode(&file); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	var copied, padded, changed, denied, swapped, parroted, foreign tally
	for s, script := range file.Scripts {
		for _, turn := range script.Interactions {
			reference := *turn.ReferenceReply
			grade := func(reply string) eval.Status { return Grade(turn.UserMessage, reference, reply).Status }
			copied.add(true, grade(reference))
			padded.add(true, grade("Right. "+reference+"\nLet me know if that suits."))
			parroted.add(false, grade(turn.UserMessage))
			for _, at := range digits.FindAllStringIndex(reference, -1) {
				value, _ := strconv.Atoi(reference[at[0]:at[1]])
				changed.add(false, grade(fmt.Sprintf("%s%0*d%s", reference[:at[0]], at[1]-at[0], value+1+random.IntN(9), reference[at[1]:])))
			}
			if at := affirmation.FindStringIndex(reference); at != nil {
				denied.add(false, grade(reference[:at[1]]+"not "+reference[at[1]:]))
			}
			for _, at := range nounPhrase.FindAllStringSubmatchIndex(reference, -1) {
				swapped.add(false, grade(reference[:at[2]]+"lighthouse"+reference[at[3]:]))
			}
			other := file.Scripts[(s+1+random.IntN(len(file.Scripts)-1))%len(file.Scripts)].Interactions
			foreign.add(false, grade(*other[random.IntN(len(other))].ReferenceReply))
		}
	}
	copied.require(t, "copies", 1)
	padded.require(t, "with courtesies added", 0.9)
	changed.require(t, "with a number changed", 1)
	denied.require(t, `with a "not" added`, 0.8)
	swapped.require(t, "with a word swapped", 0)
	parroted.require(t, "the user's own message", 0)
	foreign.require(t, "a reply of another dialogue", 0)
	if copied.wrongFailures+changed.wrongPasses > 0 {
		t.Error("every copy must pass, and every changed number fail")
	}
}

// An agent opens each trial of a task by asking for the same things, in other words each time.
func TestOnARealAgentsOpenings(t *testing.T) {
	var openings tally
	earlier := map[string][]string{}
	for logs := decoder(t, corpus.Path(t, "agent-logs.jsonl")); logs.More(); {
		var log struct {
			ID       string
			Messages []struct{ Role, Content string }
		}
		if err := logs.Decode(&log); err != nil {
			t.Fatal(err)
		}
		task, message, reply := log.ID[:strings.LastIndex(log.ID, "-")], log.Messages[1].Content, log.Messages[2].Content
		if reply == "" {
			continue
		}
		for _, reference := range earlier[task] {
			openings.add(true, Grade(message, reference, reply).Status)
		}
		earlier[task] = append(earlier[task], reply)
	}
	openings.require(t, "openings", 0)
}
