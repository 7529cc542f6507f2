package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"audition/engine/mask"
	"audition/internal/app"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/store"
	"audition/themes"
)

// program is what all commands share: the terminal, the global flags and the application.
type program struct {
	// findingsFile is where explore saves what it finds.
	findingsFile string
	// lifetime ends when the program is interrupted.
	lifetime       context.Context
	stdin          *os.File
	stdout, stderr *os.File

	dir, theme         string
	plain, json, trust bool
	code               codeFlag

	app   *app.App
	store *store.Store

	secrets     *mask.Secrets
	findSecrets sync.Once

	mu sync.Mutex
	// toScreen takes notices while the screen is open; held keeps them to print afterwards.
	toScreen chan string
	held     []string
}

func (p *program) prepare() error {
	p.app = app.New(p.lifetime, app.Options{Dir: p.dir, Trust: p.trust, Code: p.code.policy, OnScreen: p.onScreen(), Notify: p.tell})
	p.store = p.app.Store()
	if p.theme == "" {
		return nil
	}
	_, err := themes.Load(p.theme)
	return err
}

func (p *program) close() {
	if p.app != nil {
		p.app.Close()
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// onScreen reports whether a command should open the terminal UI.
func (p *program) onScreen() bool {
	return !p.plain && !p.json && os.Getenv("TERM") != "dumb" && isTerminal(p.stdin) && isTerminal(p.stdout)
}

// notice tells the user something beside the result: on standard error, or on the screen if that is open.
func (p *program) notice(format string, args ...any) {
	p.tell(app.Notice{Text: fmt.Sprintf(format, args...)})
}

// tell prints a notice, or shows it on the screen if that is open. Unless transient, it is then printed when the screen closes.
func (p *program) tell(notice app.Notice) {
	text := p.shown(notice.Text)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.toScreen == nil {
		fmt.Fprintln(p.stderr, text)
		return
	}
	if !notice.Transient {
		p.held = append(p.held, text)
	}
	select {
	case p.toScreen <- text:
	default:
	}
}

// shown makes a notice or an error safe to print. It may quote a file or the command line, and with it a secret.
func (p *program) shown(text string) string {
	p.findSecrets.Do(func() { p.secrets = mask.Around() })
	return plain.Log(p.secrets.MaskExcerpt(text))
}

// write sends a result to standard output.
func (p *program) write(result func(io.Writer) error) error {
	out := bufio.NewWriter(p.stdout)
	if err := result(out); err != nil {
		return err
	}
	return out.Flush()
}

// output prints value with --json, and the text otherwise.
func output[T any](p *program, value T, text func(io.Writer) error) error {
	if !p.json {
		return p.write(text)
	}
	encoder := values.JSONEncoder(p.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// confirm asks a yes-or-no question. With nobody there to answer, it is no.
func (p *program) confirm(question string) bool {
	if !isTerminal(p.stdin) || !isTerminal(p.stderr) {
		return false
	}
	fmt.Fprintf(p.stderr, "%s [y/N] ", plain.Text(question))
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(p.readAnswer()))
}

// readAnswer waits for a line. It is empty if the input ends or the program is interrupted.
func (p *program) readAnswer() string {
	line, _ := p.untilInterrupted(func() (string, error) { return bufio.NewReader(p.stdin).ReadString('\n') })
	return strings.TrimSpace(line)
}

func (p *program) untilInterrupted(read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-p.lifetime.Done():
		return "", p.lifetime.Err()
	}
}

// completeSessions offers the stored sessions to the shell.
func (p *program) completeSessions(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	choices := []cobra.Completion{"latest"}
	if p.prepare() == nil {
		listings, _ := p.store.List()
		for _, listing := range listings {
			choices = append(choices, cobra.CompletionWithDesc(plain.Line(listing.ID), plain.Line(listing.Name)))
		}
	}
	return choices, cobra.ShellCompDirectiveDefault
}

// needs checks the number of arguments, and shows the command's usage if it is wrong. A negative most means any number.
func needs(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return fmt.Errorf("got %s; usage: %s", plain.Count(len(args), "argument"), cmd.UseLine())
		}
		return nil
	}
}
