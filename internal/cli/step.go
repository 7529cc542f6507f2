package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/routes"
)

func (p *program) stepCommand() *cobra.Command {
	var choices app.Choices
	cmd := &cobra.Command{
		Use:   "step [FILE...]",
		Short: "Play one script a turn at a time",
		Long: `Plays one script against every target, and waits after each turn. It takes the first script,
unless --script names another.

With --plain or without a terminal, each line of standard input takes one step. An empty line
sends the script's next turn, and any other line is sent as your own message. At the end of the
input, the rest of the script is played.`,
		Example: `  audition step --script refund`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if p.json {
				return errors.New("step has no JSON form; use: audition run --script ID --json")
			}
			e, err := p.app.LoadEngine(cmd.Context(), paths, &choices)
			if err != nil {
				return err
			}
			if !p.onScreen() {
				defer p.app.CloseEngine(e)
				return p.stepInText(cmd.Context(), e)
			}
			start := routes.Step{Engine: e}
			if len(choices.OnlyScripts) > 0 {
				start.Script = e.Suite().Scripts[0].ID
			}
			return p.show(cmd.Context(), start)
		},
	}
	addScoringFlags(cmd.Flags(), &choices)
	return cmd
}

func (p *program) stepInText(ctx context.Context, e *engine.Engine) error {
	script := &e.Suite().Scripts[0]
	var steppers []*engine.Stepper
	for _, target := range e.Suite().Targets {
		if e.Suite().RulesFor(script).Plays(target.Name) {
			stepper, err := e.Step(*script, target.Name, eval.RecorderFunc(func(eval.Conversation) error { return nil }))
			if err != nil {
				return err
			}
			steppers = append(steppers, stepper)
		}
	}
	p.notice("Stepping %s: Enter sends the next turn, text sends your own, Ctrl-D plays the rest.", plain.Line(script.ID))

	lines, readErr := p.inputLines()
	for moved := true; moved; {
		own, _, err := nextLine(ctx, lines, readErr)
		if err != nil {
			return err
		}
		moved = false
		for _, stepper := range steppers {
			sent, err := p.stepOnce(ctx, stepper, own)
			if err != nil {
				return err
			}
			moved = moved || sent
		}
	}

	var conversations []eval.Conversation
	for _, stepper := range steppers {
		if err := stepper.Finish(ctx); err != nil {
			return err
		}
		c := stepper.Conversation()
		writeScores(p.stdout, c.Scores)
		fmt.Fprintf(p.stdout, "target %s: %s\n", plain.Line(c.Target), c.Status)
		conversations = append(conversations, c)
	}
	return app.SummaryOutcome(eval.Summarize(conversations))
}

// inputLines reads lines of any length. Once the channel is closed, readErr says whether the input broke off.
func (p *program) inputLines() (_ <-chan string, readErr func() error) {
	lines, input := make(chan string), bufio.NewScanner(p.stdin)
	input.Buffer(nil, math.MaxInt)
	go func() {
		defer close(lines)
		for input.Scan() {
			lines <- strings.TrimSpace(input.Text())
		}
	}()
	return lines, input.Err
}

// nextLine waits for one of inputLines.
func nextLine(ctx context.Context, lines <-chan string, readErr func() error) (line string, open bool, err error) {
	select {
	case line, open = <-lines:
		if !open && readErr() != nil {
			err = fmt.Errorf("cannot read the messages to send: %w", readErr())
		}
		return line, open, err
	case <-ctx.Done():
		return "", false, ctx.Err()
	}
}

// stepOnce sends the user's own message, or else the script's next, and prints the turn.
func (p *program) stepOnce(ctx context.Context, stepper *engine.Stepper, own string) (sent bool, err error) {
	index := len(stepper.Conversation().Turns)
	if own != "" {
		err = stepper.Insert(ctx, eval.Interaction{UserMessage: own})
	} else {
		var turn eval.Interaction
		turn, sent, err = stepper.Next(ctx)
		if !sent {
			return false, err
		}
		err = stepper.Send(ctx, turn)
	}
	if errors.Is(err, engine.ErrEnded) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	c := stepper.Conversation()
	writeSaid(p.stdout, fmt.Sprintf("%d user", index+1), c.Turns[index].UserMessage)
	writeReply(p.stdout, c.Target, c.Turns[index])
	return true, nil
}
