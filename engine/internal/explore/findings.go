package explore

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/message"
	"audition/engine/internal/metric"
	"audition/engine/internal/shrink"
	"audition/internal/plain"
)

const (
	// mostReplays bounds what one failure may take of the budget.
	mostReplays = 25
	// lastReplays is how often the shrunk script is played, to say how often it fails.
	lastReplays = 3
	// mostChances is how many conversations with one breach are played again before it is left unconfirmed.
	mostChances = 3
)

var notInID = regexp.MustCompile(`[^\pL\pN_]+`)

// failure is a breach as one conversation shows it.
type failure struct {
	eval.Breach
	score  *eval.Score
	script *eval.Script
	played *eval.Conversation
	// lack means that the check failed because the conversation lacks something, and not because the agent did something wrong.
	lack bool
}

// failuresIn lists the faults that a varied script shows. A judge's word counts only where no
// plain rule is broken, as both then usually tell of one fault.
func failuresIn(script *eval.Script, c *eval.Conversation) []failure {
	failures := slices.DeleteFunc(brokenRules(script, c), func(f failure) bool { return f.isExcused() || f.isSecondTry() })
	byRule := slices.DeleteFunc(slices.Clone(failures), failure.isJudged)
	if len(byRule) > 0 {
		return byRule
	}
	return failures
}

func brokenRules(script *eval.Script, c *eval.Conversation) (failures []failure) {
	if script.Variation == nil {
		return nil
	}
	type named struct {
		turn int
		name string
	}
	places := map[named]int{}
	for turn, score := range c.AllScores() {
		breach := eval.Breach{Target: c.Target, Check: score.Name, Place: places[named{turn, score.Name}], Cause: score.Cause}
		places[named{turn, score.Name}]++
		isRule := score.Name != eval.ScoreGuardrail && score.Name != eval.ScoreTarget
		isNew := !slices.ContainsFunc(failures, func(f failure) bool { return f.Breach == breach })
		if score.IsFailure() && isRule && isNew {
			f := failure{Breach: breach, score: score, script: script, played: c}
			f.lack = turn == eval.WholeConversation && !score.Ban && !f.isJudged()
			failures = append(failures, f)
		}
	}
	return failures
}

// isExcused reports whether the variation itself may explain the lack, as when it dropped the turn that asks for a call.
func (f failure) isExcused() bool {
	v := f.script.Variation
	asksForAll := v.Depth == 1 && (v.Kind == kindSame || v.Kind == kindRepeat)
	return f.lack && !asksForAll
}

// isSecondTry holds where each call too many had failed in earlier turns, and a variation asked for it again.
// A sound agent tries again then, so such a script would still fail once the agent is mended.
func (f failure) isSecondTry() bool {
	faults := slices.DeleteFunc(slices.Clone(f.score.Fields), func(field eval.Field) bool { return field.Status == string(eval.Passed) })
	for _, field := range faults {
		if field.Status != string(metric.Extra) || field.Call == nil || field.Call.Turn == 0 || field.Call.Index == nil {
			return false
		}
		if !onlyFailedBefore(f.played.Turns, field.Call.Turn-1, *field.Call.Index) {
			return false
		}
	}
	return len(faults) > 0 && f.script.Variation.Kind != kindSame
}

// onlyFailedBefore reports whether a call is the first of its kind in its turn, and was made in earlier ones without success.
func onlyFailedBefore(turns []eval.Turn, turn, index int) bool {
	call := turns[turn].ToolCalls[index]
	isSame := func(other eval.ToolCall) bool {
		return other.Name == call.Name && message.SameJSON(other.Arguments, call.Arguments)
	}
	tries := 0
	for t := range turn {
		for _, earlier := range turns[t].ToolCalls {
			if !isSame(earlier) {
				continue
			}
			if !message.Failed(&earlier) && !earlier.MayHaveFailed {
				return false
			}
			tries++
		}
	}
	return tries > 0 && !slices.ContainsFunc(turns[turn].ToolCalls[:index], isSame)
}

// isJudged holds where a model gave the verdict, or several did.
func (f failure) isJudged() bool {
	return f.score.Judge != "" || f.score.Split || isOwnCheck(f.script, f.Check)
}

// isOwnCheck holds for a check that explore gave the script: grounded, or a rule of the prompt.
func isOwnCheck(script *eval.Script, name string) bool {
	return slices.ContainsFunc(script.ConversationChecks, func(spec eval.CheckSpec) bool { return spec.ScoreName() == name })
}

// uninvestigated gives, for each breach that is not yet believed, the shortest conversation that has not been played again.
func (s *search) uninvestigated() (open []failure) {
	believed, origins := map[eval.Breach]bool{}, map[eval.Breach][]string{}
	for script, finding := range s.findings {
		believed[finding.Breach] = believed[finding.Breach] || finding.Recurred > 0
		origins[finding.Breach] = append(origins[finding.Breach], script.Variation.From)
	}
	for script, c := range s.each {
		for _, f := range failuresIn(script, c) {
			tried := origins[f.Breach]
			if believed[f.Breach] || len(tried) >= mostChances || slices.Contains(tried, script.ID) {
				continue
			}
			at := slices.IndexFunc(open, func(other failure) bool { return other.Breach == f.Breach })
			if at < 0 {
				open = append(open, f)
			} else if len(c.Turns) < len(open[at].played.Turns) {
				open[at] = f
			}
		}
	}
	return open
}

func (x *explorer) investigateFailures(ctx context.Context) error {
	for {
		open := x.uninvestigated()
		if len(open) == 0 {
			return nil
		}
		otherTargets := len(x.keysOf(open[0].script)) - 1
		left := x.suite.Exploration.Budget - x.played() - otherTargets
		if left < 1 {
			return nil
		}
		err := x.investigate(ctx, open[0], min(max(left/len(open), 1), mostReplays))
		if err != nil {
			return err
		}
	}
}

// investigation plays a failure again, and looks for the fewest turns that give it.
type investigation struct {
	*shrink.Search
	failure failure
	// script is the failed one, with every turn fixed.
	script eval.Script
	// shown holds, by candidate, a replay that gave the failure, or else the latest.
	shown              map[string]eval.Conversation
	replays, recurring map[string]int
}

// investigate plays every replay live and as a round of its own, so that it keeps to the budget and the limit on cost.
func (x *explorer) investigate(ctx context.Context, f failure, budget int) error {
	script := baseOf(f.script, f.played).script
	script.ID = x.unusedID("found-"+idOf(f.Breach), nil)
	if isOwnCheck(f.script, f.Check) {
		script.ConversationChecks = f.script.ConversationChecks
	}
	in := &investigation{
		Search: shrink.New(len(script.Interactions), budget, 0, false), failure: f, script: script,
		shown: map[string]eval.Conversation{}, replays: map[string]int{}, recurring: map[string]int{},
	}
	in.Play = func(kept []int) (eval.Status, string, error) {
		replay, err := x.replay(ctx, in.scriptOf(kept), f.Target)
		if err != nil {
			return eval.Pending, "", err
		}
		return in.note(kept, replay), "", nil
	}
	kept, minimal := in.run()
	if in.Err != nil {
		return in.Err
	}
	return x.addFinding(ctx, in, kept, minimal)
}

func (in *investigation) run() (kept []int, minimal bool) {
	if !in.Reproduce() {
		return in.All, false
	}
	kept = in.All
	if !in.failure.lack { // any greeting would lack it too, however sound the agent
		kept = in.Reduce(in.All, func(kept []int) bool { return len(kept) > 0 && in.Fails(kept) })
	}
	minimal = !in.Ended()
	for in.replays[shrink.Key(kept)] < lastReplays && !in.Ended() {
		in.Replay(kept)
	}
	return kept, minimal
}

func (in *investigation) scriptOf(kept []int) eval.Script {
	script := in.script
	script.Interactions = nil
	for _, turn := range kept {
		script.Interactions = append(script.Interactions, in.script.Interactions[turn])
	}
	return script
}

// note counts a replay. One that could not be measured did not show the failure, which is all that matters here.
func (in *investigation) note(kept []int, replay eval.Conversation) eval.Status {
	key, script := shrink.Key(kept), in.scriptOf(kept)
	in.replays[key]++
	if slices.ContainsFunc(failuresIn(&script, &replay), func(f failure) bool { return f.Breach == in.failure.Breach }) {
		in.recurring[key]++
		in.shown[key] = replay
		return eval.Failed
	}
	if in.recurring[key] == 0 {
		in.shown[key] = replay
	}
	return eval.Skipped
}

// replay plays a script that the session does not keep.
func (x *explorer) replay(ctx context.Context, script eval.Script, target string) (played eval.Conversation, err error) {
	keys := []eval.Key{{Script: script.ID, Target: target, Attempt: 1}}
	err = x.play(ctx, []eval.Script{script}, keys, eval.RecorderFunc(func(c eval.Conversation) error {
		played = c
		return nil
	}))
	x.replays = append(x.replays, played.WithoutTraces())
	return played, err
}

// addFinding saves the shrunk script with one of its replays, and plays it against the other targets.
func (x *explorer) addFinding(ctx context.Context, in *investigation, kept []int, minimal bool) error {
	key, from := shrink.Key(kept), in.failure.script
	shown := in.shown[key]
	unsaved := slices.DeleteFunc(x.replays, func(c eval.Conversation) bool { return c.ID == shown.ID })
	x.replays = nil
	script := in.scriptOf(kept)
	variation := *from.Variation
	variation.From = from.ID
	variation.Finding = &eval.Finding{
		Breach: in.failure.Breach, Replays: in.replays[key], Recurred: in.recurring[key], Minimal: minimal,
		Unsaved: len(unsaved), Usage: usageOf(unsaved...),
	}
	script.Variation = &variation
	script.Description = "Found by explore: " + plain.Excerpt(reasonOf(&script, &shown, in.failure), 160)
	err := x.add(script)
	if err == nil {
		err = x.record(shown)
	}
	others := slices.DeleteFunc(x.keysOf(&script), func(other eval.Key) bool { return other == shown.Key })
	if err != nil || len(others) == 0 {
		return err
	}
	return x.play(ctx, []eval.Script{script}, others, eval.RecorderFunc(x.record))
}

// reasonOf gives the reason in the words of a replay, whose turns are numbered as the shrunk script's.
func reasonOf(script *eval.Script, replay *eval.Conversation, first failure) string {
	for _, f := range failuresIn(script, replay) {
		if f.Breach == first.Breach {
			return f.score.Reason
		}
	}
	return first.score.Reason
}

func idOf(breach eval.Breach) string {
	const mostWords = 6
	name := breach.Check
	if strings.Contains(breach.Cause, " ") { // it names the tool, and says more than the check's type
		name = breach.Cause
	}
	words := strings.Fields(notInID.ReplaceAllString(strings.ToLower(name), " "))
	return strings.Join(words[:min(len(words), mostWords)], "-")
}
