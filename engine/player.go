package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"audition/engine/eval"
	"audition/engine/internal/judge"
	"audition/engine/internal/target"
)

const defaultMaxTurns = 10

// player takes one conversation through its turns, from one goroutine at a time.
type player struct {
	engine     *Engine
	script     *eval.Script
	scorer     *scorer
	dialogue   eval.Dialogue
	transcript *transcript

	// history and turns hold the text as it came; checks must see secrets to catch a leak.
	history []eval.Message
	turns   []eval.Turn
	// sent holds what was asked in each turn, which in stepping need not be the script's.
	sent []eval.Interaction
	// scripted and simulated count the turns taken from the script and from the user model.
	scripted, simulated int
}

func (e *Engine) newPlayer(script *eval.Script, state eval.Conversation) *player {
	state.Status = eval.Pending
	return &player{
		engine:     e,
		script:     script,
		scorer:     e.scorers[script.Rules],
		history:    slices.Clip(script.Messages),
		transcript: &transcript{state: state, secrets: e.secrets},
	}
}

// start opens a fresh conversation with the target.
func (e *Engine) start(script *eval.Script, key eval.Key, confirming bool) *player {
	id := uuid.NewString()
	p := e.newPlayer(script, eval.Conversation{
		Key: key, Confirming: confirming, ID: id, Turns: []eval.Turn{}, StartedAt: time.Now().UTC(),
	})
	dialogue, err := recovering(func() (eval.Dialogue, error) {
		if e.targets[key.Target] == nil {
			return nil, fmt.Errorf("the suite has no target %q to call", key.Target)
		}
		return e.targets[key.Target].Start(id), nil
	})
	if p.dialogue = dialogue; err != nil {
		p.dialogue = brokenDialogue{err}
	}
	return p
}

type brokenDialogue struct{ err error }

func (d brokenDialogue) Send(context.Context, eval.Request) (eval.Reply, error) {
	return eval.Reply{}, d.err
}

// play takes the conversation to its end. Verdicts may still be due when it returns.
func (p *player) play(s *stage) {
	for {
		if p.atEnd() {
			p.finish(s)
			return
		}
		p.engine.pause.pass(s.work)
		if !s.open() {
			return
		}
		turn, more := p.next(s)
		if !more {
			return
		}
		p.advance()
		if !p.send(s, turn, p.scorer.forTurn(p.script, &turn), true) {
			return
		}
	}
}

// atEnd reports that the script has no more to say, short of asking a user model.
func (p *player) atEnd() bool {
	if p.scripted < len(p.script.Interactions) {
		return false
	}
	return p.script.Simulate == nil || p.simulated >= cmp.Or(p.script.Simulate.MaxTurns, defaultMaxTurns)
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
		return p.scorer.user.Next(s.calls, *p.script.Simulate, p.maskedHistory())
	})
	if p.mustStop(s, err) {
		return turn, false
	}
	s.limits.spend(said.Usage)
	p.transcript.change(s, func(c *eval.Conversation) {
		c.UserUsage, c.Ending = c.UserUsage.Plus(said.Usage), said.Ending
		if err != nil {
			p.cutShort(c, "the simulated user failed")
			c.Scores = append(p.transcript.secrets.Scores([]eval.Score{fault(eval.ScoreUserModel, "user model error", err)}), c.Scores...)
		}
	})
	if err == nil && said.Ending != "" {
		p.finish(s)
	}
	return eval.Interaction{UserMessage: said.Message, Type: simulatedTurn}, err == nil && said.Ending == ""
}

// simulatedTurn is the interaction type of a turn that a model wrote.
const simulatedTurn = "simulated"

func (p *player) maskedHistory() []eval.Message {
	masked := slices.Clone(p.history)
	for i := range masked {
		masked[i].Content = p.transcript.secrets.Mask(masked[i].Content)
	}
	return masked
}

// mustStop reports whether a call's end is the end of the whole stage, which is no fault of this conversation.
func (p *player) mustStop(s *stage, err error) bool {
	if errors.Is(err, eval.ErrCredentials) {
		s.abort(err)
	}
	return err != nil && s.calls.Err() != nil
}

// send plays one turn, and reports whether the conversation can go on. With closeIfLast,
// the last reply is saved together with the mark that all is played, so that a resume never replays it.
func (p *player) send(s *stage, asked eval.Interaction, questions []question, closeIfLast bool) bool {
	index, turn := len(p.turns), openTurn(asked)
	p.sent = append(p.sent, asked)
	p.transcript.change(s, func(c *eval.Conversation) { c.Turns = append(c.Turns, p.transcript.secrets.Turn(turn)) })

	stream := &stream{stage: s, transcript: p.transcript, index: index, turn: turn}
	reply, err := recovering(func() (eval.Reply, error) {
		return p.dialogue.Send(s.calls, eval.Request{Script: p.script, Turn: asked, History: slices.Clip(p.history), OnText: stream.add})
	})
	stream.end()
	if p.mustStop(s, err) {
		return false
	}
	s.limits.spend(reply.Usage)
	turn.Reply, turn.Answered = reply, err == nil
	p.transcript.mu.Lock()
	p.transcript.secrets = p.transcript.secrets.With(reply.Secrets...)
	p.transcript.mu.Unlock()

	if err != nil {
		turn.Status, turn.Scores = eval.Errored, []eval.Score{fault(eval.ScoreTarget, target.Cause(err), err)}
		p.transcript.change(s, func(c *eval.Conversation) {
			c.Turns[index] = p.transcript.secrets.Turn(turn)
			p.cutShort(c, "the target failed")
		})
		return false
	}
	g := p.hear(asked, turn, questions)
	if !g.askQuick(s) {
		return false
	}
	p.transcript.change(s, func(c *eval.Conversation) {
		c.Turns[index] = p.transcript.secrets.Turn(turn)
		c.Played = closeIfLast && p.atEnd()
		g.enter()
	})
	g.askSlow(s)
	return true
}

func openTurn(asked eval.Interaction) eval.Turn {
	return eval.Turn{
		UserMessage: asked.UserMessage, Status: eval.Pending, Scores: []eval.Score{},
		Simulated: asked.Type == simulatedTurn, ReferenceReply: asked.ReferenceReply, ReferenceMetadata: asked.ReferenceMetadata,
	}
}

// hear adds an answered turn to the history, and returns its grading.
func (p *player) hear(asked eval.Interaction, turn eval.Turn, questions []question) *grading {
	g := &grading{transcript: p.transcript, turn: len(p.turns), questions: questions, sample: eval.Sample{
		Script: p.script, Turn: asked, History: slices.Clip(p.history), Reply: turn.Reply, Mask: p.transcript.secrets.Mask,
	}}
	p.turns = append(p.turns, turn)
	p.history = append(p.history,
		eval.Message{Role: eval.RoleUser, Content: asked.UserMessage},
		eval.Message{Role: eval.RoleAssistant, Content: turn.Text})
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
	for _, spec := range conversationChecks(p.script) {
		c.Scores = append(c.Scores, eval.NotApplicable(spec.ScoreName(), why+" before the end"))
	}
	p.transcript.close(false)
}

// finish closes a conversation that was played to its end.
func (p *player) finish(s *stage) {
	g := p.wholeGrading()
	if !g.askQuick(s) {
		return
	}
	p.transcript.change(s, func(c *eval.Conversation) {
		if p.script.Simulate != nil && c.Ending == "" && p.atEnd() {
			c.Ending = "max_turns"
		}
		g.enter()
		p.transcript.close(true)
	})
	g.askSlow(s)
}

// wholeGrading puts the script's conversation checks to all that was said.
func (p *player) wholeGrading() *grading {
	g := &grading{transcript: p.transcript, turn: wholeConversation}
	if len(p.turns) == 0 {
		g.questions = []question{{name: eval.ScoreUserModel, check: failing(errors.New("the conversation ended before its first turn"))}}
		return g
	}
	last := len(p.turns) - 1
	g.questions = p.scorer.compile(conversationChecks(p.script))
	g.sample = eval.Sample{
		Script: p.script, Turn: p.sent[last], History: slices.Clip(p.history[:len(p.history)-2]),
		Reply: p.turns[last].Reply, Transcript: slices.Clip(p.turns), Mask: p.transcript.secrets.Mask,
	}
	return g
}
