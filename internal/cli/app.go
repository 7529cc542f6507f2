package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/plain"
	"audition/store"
	"audition/themes"
)

// app is what all commands share.
type app struct {
	// lifetime ends when the program is interrupted. Runs belong to it, not to the screen that starts them.
	lifetime       context.Context
	stdin          *os.File
	stdout, stderr *os.File

	dir, theme         string
	plain, json, trust bool
	code               codeFlag

	store *store.Store
	demo  demoBots

	mu   sync.Mutex
	runs []*run
	// toScreen takes notices while the screen is open; held keeps them to print afterwards.
	toScreen chan string
	held     []string
}

func (a *app) prepare() error {
	a.dir = cmp.Or(a.dir, os.Getenv("AUDITION_DIR"), ".audition")
	a.store = store.Open(a.dir)
	if a.theme == "" {
		return nil
	}
	_, err := themes.Load(a.theme)
	return err
}

func (a *app) close() {
	a.stopRuns()
	a.demo.close()
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// onScreen reports whether a command should open the terminal UI.
func (a *app) onScreen() bool {
	return !a.plain && !a.json && os.Getenv("TERM") != "dumb" && isTerminal(a.stdin) && isTerminal(a.stdout)
}

// notice tells the user something beside the result: on standard error, or on the screen if that is open.
func (a *app) notice(format string, args ...any) { a.tell(fmt.Sprintf(format, args...), true) }

// tell shows a line on the screen, if one is open. If it still matters later, it is also printed when the screen closes.
func (a *app) tell(text string, mattersLater bool) {
	text = plain.Log(text)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.toScreen == nil {
		fmt.Fprintln(a.stderr, text)
		return
	}
	if mattersLater {
		a.held = append(a.held, text)
	}
	select {
	case a.toScreen <- text:
	default:
	}
}

func (a *app) warn(warnings []suite.Problem) {
	for _, warning := range warnings {
		a.notice("warning: %s", warning)
	}
}

// write sends a result to standard output.
func (a *app) write(result func(io.Writer) error) error {
	out := bufio.NewWriter(a.stdout)
	if err := result(out); err != nil {
		return err
	}
	return out.Flush()
}

// output prints value with --json, and the text otherwise.
func output[T any](a *app, value T, text func(io.Writer) error) error {
	if !a.json {
		return a.write(text)
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// confirm asks a yes-or-no question. With nobody there to answer, it is no.
func (a *app) confirm(question string) bool {
	if !isTerminal(a.stdin) || !isTerminal(a.stderr) {
		return false
	}
	fmt.Fprintf(a.stderr, "%s [y/N] ", plain.Text(question))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-a.lifetime.Done():
		return false
	}
}

// loadSession finds a session and reads it whole, without traces.
func (a *app) loadSession(ref string) (*store.Session, *eval.Session, error) {
	stored, err := a.store.Find(ref)
	if err != nil {
		return nil, nil, err
	}
	session, err := stored.Load(false)
	return stored, &session, err
}

// completeSessions offers the stored sessions to the shell.
func (a *app) completeSessions(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	choices := []cobra.Completion{"latest"}
	if a.prepare() == nil {
		listings, _ := a.store.List()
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
