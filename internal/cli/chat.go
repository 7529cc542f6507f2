package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/app"
	"audition/internal/routes"
)

func (p *program) chatCommand() *cobra.Command {
	var chat app.Chat
	var saveTo string
	cmd := &cobra.Command{
		Use:   "chat [FILE, URL, MODULE:FUNCTION or MODEL]...",
		Short: "Talk to targets side by side, with no script",
		Long: `Sends what you type to every target at once, and shows the replies side by side. With no
argument, it talks to the targets of audition.yaml.

With --plain or without a terminal, each line of standard input is one message.`,
		Example: `  audition chat openai/gpt-5.4-mini ollama/qwen3 --system prompt.md
  audition chat support:reply
  audition chat http://127.0.0.1:8000/chat
  echo "Refund order 42" | audition chat suite.yaml --save refund.yaml`,
		RunE: func(cmd *cobra.Command, with []string) error {
			if p.json {
				return errors.New("chat has no JSON form; save what was said with --save FILE, and run that with --json")
			}
			chat.With = with
			e, err := p.app.OpenChat(cmd.Context(), &chat)
			if err != nil {
				return err
			}
			if p.onScreen() && saveTo == "" {
				return p.show(cmd.Context(), routes.Step{Engine: e, Chat: &chat})
			}
			defer p.app.CloseEngine(e)
			return p.chatInText(cmd.Context(), e, &chat, saveTo)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&chat.Choices.Targets, "target", nil, "only the target with this name (repeatable)")
	flags.StringVar(&chat.SystemFile, "system", "", "a file with the system prompt of the models that are named")
	flags.StringVar(&saveTo, "save", "", "chat as text, then add the first target's conversation to this file; a new one gets the models and their prompt")
	return cmd
}

func (p *program) chatInText(ctx context.Context, e *engine.Engine, chat *app.Chat, saveTo string) error {
	targets := app.ChatTargets(e.Suite())
	steppers := make([]*engine.Stepper, len(targets))
	for i, target := range targets {
		var err error
		if steppers[i], err = e.Step(app.ChatScript(e.Suite(), target), target, eval.RecorderFunc(func(eval.Conversation) error { return nil })); err != nil {
			return err
		}
	}
	p.notice("Each line is a message; Ctrl-D ends.")
	sent, err := p.converse(ctx, steppers)
	if saveTo != "" && len(sent) > 0 { // also after Ctrl-C
		err = errors.Join(err, p.app.SaveChat(saveTo, chat, app.Explored(app.ChatScript(e.Suite(), targets[0]), sent, steppers[0].Conversation())))
	}
	if err != nil {
		return err
	}
	var scores []eval.Score
	for _, stepper := range steppers {
		for _, turn := range stepper.Conversation().Turns {
			scores = append(scores, turn.Scores...)
		}
	}
	return app.StatusOutcome(eval.StatusOf(scores))
}

// converse sends each line, until the input ends or faults have cut every conversation off.
func (p *program) converse(ctx context.Context, steppers []*engine.Stepper) (sent []app.Move, err error) {
	lines, readErr := p.inputLines()
	for slices.ContainsFunc(steppers, func(s *engine.Stepper) bool { return s.Conversation().Status == eval.Pending }) {
		message, open, err := nextLine(ctx, lines, readErr)
		if !open {
			return sent, err
		}
		if message == "" {
			continue
		}
		if err := app.SayToAll(ctx, steppers, message); err != nil {
			return sent, err
		}
		sent = append(sent, app.Move{Turn: eval.Interaction{UserMessage: message}, Extra: true})
		p.writeLatest(steppers, len(sent))
	}
	return sent, nil
}

// writeLatest prints a turn's message once, as it is stored, and then each reply to it.
func (p *program) writeLatest(steppers []*engine.Stepper, turn int) {
	said := false
	for _, stepper := range steppers {
		if c := stepper.Conversation(); len(c.Turns) == turn {
			if !said {
				writeSaid(p.stdout, fmt.Sprintf("%d user", turn), c.Turns[turn-1].UserMessage)
			}
			said = true
			writeReply(p.stdout, c.Target, c.Turns[turn-1])
		}
	}
}
