package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"audition/internal/app"
	"audition/internal/curl"
	"audition/internal/files"
	"audition/internal/plain"
	"audition/internal/starter"
)

func (p *program) initCommand() *cobra.Command {
	var lead starter.Lead
	var curlFile string
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a starter suite, " + app.StarterFile + " unless another file is named",
		Long: `Writes a first suite. Give it your agent with --from or --curl: it sends one hello, works out
how to read the reply, and writes a target that fits. With neither, it writes a suite for the
demo's bot.`,
		Example: `  audition init --from support:reply
  audition init --from http://127.0.0.1:8000/chat
  pbpaste | audition init --curl -`,
		Args: needs(0, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			path, argument := app.StarterFile, ""
			if len(args) > 0 {
				path, argument = args[0], " "+plain.Line(args[0])
			}
			next := fmt.Sprintf("  audition check%s\n  audition run%[1]s\n", argument)
			switch {
			case strings.Contains(path, "://"):
				return errors.New("FILE is the suite to write; for a bot's address, use --from URL")
			case cmd.Flags().Changed("curl"):
				lead.Request, err = p.readCurl(curlFile)
				if err != nil {
					return err
				}
			case cmd.Flags().Changed("from"):
			case lead.Agent+lead.MessagePath+lead.ReplyPath != "":
				return errors.New("--agent, --message and --reply go with --from or --curl")
			default:
				return p.initForDemo(path, next)
			}
			if isTerminal(p.stdin) && isTerminal(p.stderr) {
				lead.Ask = p.askWhich
			}
			result, err := p.app.InitFor(cmd.Context(), path, lead)
			if err != nil {
				return err
			}
			if result.Function != "" {
				next = strings.ReplaceAll(next, "\n", " --allow-code\n")
			}
			return output(p, result, func(w io.Writer) error { return writeInit(w, result, next) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&lead.URL, "from", "", "a Python function as MODULE:FUNCTION, or a running bot's address; it is sent one hello")
	flags.StringVar(&curlFile, "curl", "", `a file with a request to the bot, from a browser's "Copy as cURL"; - is standard input`)
	flags.StringVar(&lead.Agent, "agent", "", "the graph, app or model, where the server has several")
	flags.StringVar(&lead.MessagePath, "message", "", "the path of the user's message in the request")
	flags.StringVar(&lead.ReplyPath, "reply", "", "the path of the reply in the answer")
	cmd.MarkFlagsMutuallyExclusive("from", "curl")
	return cmd
}

func (p *program) initForDemo(path, next string) error {
	if err := p.app.Init(path); err != nil {
		return err
	}
	return output(p, map[string]string{"file": path}, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "Wrote %s. Point it at your bot, or start ours with `audition demo --serve`; then:\n%s"+
			"`audition init --from MODULE:FUNCTION`, or `--from URL`, writes the target for you.\n", plain.Line(path), next)
		return err
	})
}

func (p *program) readCurl(file string) (*starter.Request, error) {
	var command string
	var err error
	switch {
	case strings.HasPrefix(file, "curl "): // the error of opening it would show its credentials
		return nil, errors.New("--curl takes a file with the command, or - for standard input")
	case file == "-":
		file = "standard input"
		command, err = p.readPasted()
	default:
		command, err = files.ReadText(file)
	}
	if err != nil {
		return nil, err
	}
	request, err := curl.Parse(command)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return request, nil
}

func (p *program) readPasted() (string, error) {
	if isTerminal(p.stdin) {
		p.notice("Paste the command, then press Enter and Ctrl-D.")
	}
	return p.untilInterrupted(func() (string, error) {
		text, err := io.ReadAll(files.Text(p.stdin))
		return string(text), err
	})
}

func (p *program) askWhich(question string) string {
	fmt.Fprintf(p.stderr, "%s\nIts number: ", plain.Text(question))
	return p.readAnswer()
}

func writeInit(w io.Writer, r *app.InitResult, next string) error {
	speaks := ""
	if r.Protocol != "" {
		speaks = " speaks " + r.Protocol + ", and"
	}
	if len(r.Providers) > 0 {
		speaks = " calls " + strings.Join(r.Providers, " and ") + ", and"
	}
	fmt.Fprintf(w, "The bot%s answered %q with: %s\n", speaks, starter.Hello, plain.Log(plain.Excerpt(r.Reply, 200)))
	for _, note := range r.Notes {
		fmt.Fprintln(w, plain.Log(plain.Line(note)))
	}
	if r.EnvFile != "" {
		fmt.Fprintf(w, "Added %s to %s, which git ignores.\n", strings.Join(r.Variables, ", "), plain.Line(r.EnvFile))
	}
	_, err := fmt.Fprintf(w, "Wrote %s, with the %s judge. Next:\n%s", plain.Line(r.File), r.Judge, next)
	return err
}
