package play

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"audition/engine/eval"
	"audition/engine/internal/judge"
	"audition/engine/internal/secret"
)

const defaultMaxTurns = 10

// player takes one conversation through its turns, from one goroutine at a time.
type player struct {
	engine     *Engine
	script     *eval.Script
	scorer     *scorer
	sight      *blindSpots
	id         string
	dialogue   *dialogue
	transcript *transcript

	// history and turns hold the text as it came; checks must see secrets to catch a leak.
	history []eval.Message
	turns   []eval.Turn
	// sent holds what was asked in each turn, which in stepping need not be the script's.
	sent []eval.Interaction
	// scripted and simulated count the turns taken from the script and from the user model.
	scripted, simulated int
	// lastWord means that the simulated user has ended the conversation with the message that is sent last.
	lastWord bool
	// closed means that the dialogue has been closed, or that this was tried.
	closed bool
	// stepping means that turns may follow the script's last, so the dialogue stays open.
	stepping bool
	// masked means that the transcript hides a secret.
	masked bool
	// forked holds the stored turns that a fork starts from, and kept counts those that needed no call.
	forked []eval.Turn
	kept   int
}

func (e *Engine) newPlayer(script *eval.Script, state eval.Conversation) *player {
	state.Status = eval.Pending
	return &player{
		engine:     e,
		script:     script,
		id:         state.ID,
		scorer:     e.scorers[script.Rules],
		sight:      e.sight[state.Target],
		history:    slices.Clip(script.Messages),
		transcript: &transcript{state: state, secrets: e.secrets.ForScript(script), folds: e.options.FoldTraces},
	}
}

// start opens a fresh conversation with the target.
func (e *Engine) start(script *eval.Script, key eval.Key, confirming bool) *player {
	id := uuid.NewString()
	p := e.newPlayer(script, eval.Conversation{
		Key: key, Confirming: confirming, ID: id, Turns: []eval.Turn{}, StartedAt: time.Now().UTC(),
	})
	p.dialogue = &dialogue{engine: e, target: key.Target, id: id}
	return p
}

// play takes the conversation to its end, and closes its dialogue whatever happens. Verdicts may still be due when it returns.
func (p *player) play(s *stage) {
	defer s.holdWhileJudged(p.transcript)
	defer p.closeDialogue(s)
	for {
		if p.atEnd() {
			p.finish(s)
			return
		}
		p.engine.pause.wait(s.work)
		if !s.mayStart() {
			return
		}
		turn, more := p.next(s)
		if !more {
			return
		}
		p.advance()
		if !p.send(s, turn, p.scorer.forTurn(p.script, &turn)) {
			return
		}
	}
}

// atEnd reports that the script has no more to say, short of asking a user model.
func (p *player) atEnd() bool {
	if p.scripted < len(p.script.Interactions) {
		return false
	}
	return p.script.Simulate == nil || p.lastWord || p.simulated >= cmp.Or(p.script.Simulate.MaxTurns, defaultMaxTurns)
}

func (p *player) advance() {
	if p.scripted < len(p.script.Interactions) {
		p.scripted++
	} else if p.script.Simulate != nil {
		p.simulated++
	}
}

// next gives the turn that comes next. Where a simulated user stops or fails, it ends the conversation.
func (p *player) next(s *stage) (turn eval.Interaction, more bool) {
	if p.scripted < len(p.script.Interactions) {
		return p.script.Interactions[p.scripted], true
	}
	said, err := recovering(func() (judge.UserTurn, error) {
		secrets := p.transcript.secrets
		return p.scorer.user.Next(s.calls, secret.In(secrets, *p.script.Simulate), secret.In(secrets, p.history), p.simulated)
	})
	if p.stageEnded(s, err) {
		return turn, false
	}
	s.limits.spend(said.Usage)
	p.transcript.change(s, func(c *eval.Conversation) {
		c.UserUsage, c.Ending = c.UserUsage.Plus(said.Usage), said.Ending
		if err != nil {
			p.cutShort(c, "the simulated user failed")
			c.Scores = p.brokenSoFar(s, p.turns, "the simulated user failed")
			c.Scores = append(p.transcript.secrets.Scores([]eval.Score{erroredScore(eval.ScoreUserModel, causeUserModel, err)}), c.Scores...)
		}
	})
	if err != nil {
		return turn, false
	}
	if said.Message == "" {
		p.finish(s)
		return turn, false
	}
	p.lastWord = said.Ending != ""
	message := p.transcript.secrets.UnmaskFrom([]any{p.history, p.script.Simulate}, said.Message)
	return eval.Interaction{UserMessage: message, Type: simulatedTurn}, true
}

// simulatedTurn is the interaction type of a turn that a model wrote.
const simulatedTurn = "simulated"

// stageEnded reports whether a call's end is the end of the whole stage, which is no fault of this conversation.
func (p *player) stageEnded(s *stage, err error) bool {
	if errors.Is(err, eval.ErrCredentials) {
		s.abort(err)
	}
	return err != nil && s.calls.Err() != nil
}

// send plays one turn, and reports whether the conversation can go on.
func (p *player) send(s *stage, asked eval.Interaction, checks []readyCheck) bool {
	index, turn := len(p.turns), openTurn(asked)
	p.sent = append(p.sent, asked)
	if earlier, kept := p.forkedTurn(asked); kept {
		return p.keep(s, asked, earlier, checks)
	}
	p.transcript.change(s, func(c *eval.Conversation) { c.Turns = append(c.Turns, p.transcript.masked(turn)) })

	stream := &stream{stage: s, transcript: p.transcript, index: index, turn: turn}
	reply, err := p.dialogue.send(s.calls, eval.Request{
		Script: p.script, Turn: asked, History: slices.Clip(p.history), OnText: stream.add, WantState: len(asked.ReferenceState) > 0,
		OnUnclosed: p.unclosedListener(s),
	})
	stream.end()
	reply, nestingErr := withinNesting(reply)
	err = cmp.Or(err, nestingErr)
	p.learnSecrets(reply.Secrets)
	if p.stageEnded(s, err) {
		if len(reply.ToolCalls) > 0 { // they may break a ban, which a resume must not lose
			turn.Reply = reply
			p.transcript.change(s, func(c *eval.Conversation) { c.Turns[index] = p.transcript.masked(turn) })
		}
		return false
	}
	s.limits.spend(reply.Usage)
	turn.Reply, turn.Answered = reply, err == nil

	if err != nil {
		turn.Scores = []eval.Score{targetScore(err)}
		p.transcript.change(s, func(c *eval.Conversation) {
			c.Turns[index] = p.transcript.masked(turn)
			p.cutShort(c, "the target failed")
			p.scoreBrokenOff(s, c, asked, turn)
		})
		return false
	}
	stored := p.transcript.masked(turn)
	turn.Exchanges = stored.Exchanges
	return p.score(s, stored, p.addTurn(asked, turn, stored.Masks, checks))
}

// learnSecrets masks from now on what a bot has handed out. What the suite itself spells out is stored
// with it anyway, and masking that in the reply alone would make a right reply differ from its reference.
func (p *player) learnSecrets(values []string) {
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return secret.Occurs(value, []any{p.script, p.scorer.rules.Checks, p.scorer.rules.ConversationChecks})
	})
	p.transcript.mu.Lock()
	defer p.transcript.mu.Unlock()
	p.transcript.secrets = p.transcript.secrets.With(values...)
}

// score saves the latest turn, which is masked, and has it checked.
func (p *player) score(s *stage, turn eval.Turn, g *grading) bool {
	if readsBackend(g.checks) { // show the reply while they run
		p.transcript.change(s, func(c *eval.Conversation) { c.Turns = append(c.Turns[:g.turn-1], turn) })
	}
	if !g.runImmediate(s) {
		return false
	}
	p.transcript.change(s, func(c *eval.Conversation) {
		c.Turns = append(c.Turns[:g.turn-1], turn)
		c.Played = p.onlyVerdictsRemain()
		g.save()
	})
	g.queue(s)
	return true
}

// onlyVerdictsRemain is saved together with the last reply, so that a resume never plays the conversation again.
func (p *player) onlyVerdictsRemain() bool {
	if p.stepping || !p.atEnd() {
		return false
	}
	// A local check on the whole conversation may need the backend, or a secret, and a resume has neither.
	return !slices.ContainsFunc(conversationChecks(p.scorer.rules, p.script), func(spec eval.CheckSpec) bool {
		return timingOf(spec) == beforeNextTurn || p.masked && !asksOnlyModels(spec)
	})
}

func openTurn(asked eval.Interaction) eval.Turn {
	return eval.Turn{
		UserMessage: asked.UserMessage, Status: eval.Pending, Scores: []eval.Score{},
		Simulated: asked.Type == simulatedTurn, ReferenceReply: asked.ReferenceReply, ReferenceMetadata: asked.ReferenceMetadata,
	}
}

// addTurn adds an answered turn to the history, and returns its grading.
func (p *player) addTurn(asked eval.Interaction, turn eval.Turn, masks map[string]string, checks []readyCheck) *grading {
	p.masked = p.masked || secret.Hides(masks)
	if isUnreadable(turn) {
		checks = p.unreadableChecks(turn, checks)
	}
	checks = p.sight.withListCheck(checks, &turn.Reply)
	g := &grading{transcript: p.transcript, scorer: p.scorer, masked: p.masked, turn: len(p.turns) + 1, checks: checks, sample: eval.Sample{
		ConversationID: p.id, Script: p.script, History: slices.Clip(p.history), Mask: p.transcript.secrets.Mask,
	}}
	g.sample.Turn, g.sample.Reply = p.sight.inSight(asked, turn.Reply, p.scorer.rules)
	p.turns = append(p.turns, turn)
	p.history = append(p.history, eval.Message{Role: eval.RoleUser, Content: asked.UserMessage}, turn.Message())
	return g
}

// cutShort skips all that was still to come. It belongs inside transcript.change.
func (p *player) cutShort(c *eval.Conversation, why string) {
	for _, asked := range p.script.Interactions[p.scripted:] {
		skipped := p.transcript.secrets.Turn(openTurn(asked))
		skipped.Status = eval.Skipped
		c.Turns = append(c.Turns, skipped)
	}
	c.Scores = nil
	for _, spec := range conversationChecks(p.scorer.rules, p.script) {
		c.Scores = append(c.Scores, eval.NotApplicable(spec.ScoreName(), why+" before the end"))
	}
	p.transcript.close(false)
}

// finish closes a conversation that was played to its end.
func (p *player) finish(s *stage) {
	g := p.conversationGrading()
	if !g.runImmediate(s) {
		return
	}
	if !p.stepping {
		p.closeDialogue(s) // before the verdict, which a failure to close is part of
	}
	p.transcript.change(s, func(c *eval.Conversation) {
		if p.script.Simulate != nil && c.Ending == "" && p.atEnd() {
			c.Ending = "max_turns"
		}
		g.save()
		p.transcript.close(true)
	})
	g.queue(s)
}

// conversationGrading puts the script's conversation checks to all that was said.
func (p *player) conversationGrading() *grading {
	g := &grading{transcript: p.transcript, scorer: p.scorer, masked: p.masked, turn: eval.WholeConversation}
	if len(p.turns) == 0 {
		g.checks = []readyCheck{{name: eval.ScoreUserModel, check: brokenCheck(errors.New("the conversation ended before its first turn"))}}
		return g
	}
	last := len(p.turns) - 1
	g.checks = p.scorer.compile(conversationChecks(p.scorer.rules, p.script))
	if slices.ContainsFunc(p.turns, isUnreadable) {
		g.checks = p.onlyBreaches(g.checks)
	}
	g.checks = append(g.checks, unusedReplacement(p.script, p.turns)...)
	g.sample = eval.Sample{
		ConversationID: p.id, Script: p.script, History: slices.Clip(p.history[:len(p.history)-2]),
		Transcript: p.sight.transcriptInSight(p.turns), Mask: p.transcript.secrets.Mask,
	}
	g.sample.Turn, g.sample.Reply = p.sight.inSight(p.sent[last], p.turns[last].Reply, p.scorer.rules)
	return g
}
