// Package cli is the command line: one file for each command, which turns flags into a call to app, and its result into text and an exit code.
package cli

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"audition/internal/interrupt"
	"audition/internal/routes"
	"audition/themes"
)

// version is set by the release script.
var version string

// Main runs the program and returns its exit code.
func Main(args []string) int {
	ctx, stop := interrupt.Context(context.Background())
	defer stop()
	// The first signal lets a run save what it has; a second ends the process at once.
	context.AfterFunc(ctx, stop)

	p := &program{lifetime: ctx, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	defer p.close()
	root := p.rootCommand()
	root.SetArgs(args)
	return p.exitCode(root.ExecuteContext(ctx))
}

func (p *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "audition",
		Short: "A terminal debugger for conversations with LLM systems",
		Long: `Audition tests agents, chatbots and models. It plays scripts against them, scores every turn,
and shows you what went wrong. Start with "audition demo", which needs no key.

Each run is stored as a session. Where a command takes S, give a session's id, the start of
its id, its name, "latest", or its file.

Exit codes:
  0    everything passed
  1    something failed, or got worse than the baseline
  2    the command or a file is wrong
  3    nothing failed, but something could not be measured
  130  the run was interrupted`,
		Version:           currentVersion(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return p.prepare() },
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !p.onScreen() {
				return p.listSessions()
			}
			return p.show(cmd.Context(), routes.Home{})
		},
	}
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	root.SetVersionTemplate("audition {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})

	flags := root.PersistentFlags()
	flags.StringVar(&p.dir, "dir", "", "the folder for sessions and queues (default $AUDITION_DIR, or .audition)")
	flags.BoolVar(&p.plain, "plain", false, "print text instead of opening the screen")
	flags.BoolVar(&p.json, "json", false, "print one JSON value on standard output")
	flags.StringVar(&p.theme, "theme", os.Getenv("AUDITION_THEME"), "a theme's name or file")
	flags.BoolVar(&p.trust, "trust", false, "let a session made elsewhere use the hosts, variables and files that it names")
	flags.Var(&p.code, "allow-code", "let the suite run programs and Python checks; =unsandboxed runs the checks with no sandbox")
	flags.Lookup("allow-code").NoOptDefVal = "sandboxed"
	_ = root.RegisterFlagCompletionFunc("theme", cobra.FixedCompletions(themes.Names(), cobra.ShellCompDirectiveDefault))

	addGroup(root, "Play", p.demoCommand(), p.initCommand(), p.importCommand(), p.checkCommand(), p.runCommand(), p.exploreCommand(), p.chatCommand(), p.stepCommand(), p.resumeCommand(), p.rescoreCommand())
	addGroup(root, "Look",
		p.sessionsCommand(),
		p.showCommand(),
		p.triageCommand(),
		p.compareCommand(),
		p.historyCommand(),
		p.rankCommand(),
		p.minimizeCommand(),
		p.blameCommand(),
		p.exportCommand(),
		p.diffCommand(),
		p.evaluatorsCommand(),
		p.deleteCommand(),
	)
	addGroup(root, "Review", p.readCommand(), p.notesCommand(), p.reviewCommand(), p.queueCommand(), p.calibrateCommand())
	addGroup(root, "Share", p.pushCommand(), p.pullCommand(), p.mergeCommand())
	root.AddCommand(p.skillCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
