// Package cli is the command line: one file for each command, and the wiring of engine, store and screen.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"audition/themes"
	"audition/tui"
)

// version is set by the release script.
var version string

// Main runs the program and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal lets a run save what it has; a second ends the process at once.
	context.AfterFunc(ctx, stop)

	collectSparingly()
	a := &app{lifetime: ctx, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	defer a.close()
	root := a.rootCommand()
	root.SetArgs(args)
	return a.exitCode(root.ExecuteContext(ctx))
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "audition",
		Short: "A terminal debugger for conversations with LLM systems",
		Long: `Audition plays scripts against chatbots and models, scores every turn, and lets you
watch, step, compare and triage in the terminal. Start with "audition demo".

S stands for a session: its id, a prefix of that, its name, "latest", or its file.

Exit codes: 0 passed, 1 something failed or regressed, 2 bad usage or input,
3 nothing failed but something could not be measured, 130 interrupted.`,
		Version:           currentVersion(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.prepare() },
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !a.onScreen() {
				return a.listSessions()
			}
			return a.show(cmd.Context(), tui.Start{Screen: tui.Home})
		},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("audition {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})

	flags := root.PersistentFlags()
	flags.StringVar(&a.dir, "dir", "", "the folder for sessions and queues (default $AUDITION_DIR, or .audition)")
	flags.BoolVar(&a.plain, "plain", false, "print text instead of opening the screen")
	flags.BoolVar(&a.json, "json", false, "print one JSON value on standard output")
	flags.StringVar(&a.theme, "theme", os.Getenv("AUDITION_THEME"), "a theme's name or file")
	flags.BoolVar(&a.trust, "trust", false, "let a session made elsewhere use the hosts, variables and files that it names")
	flags.Var(&a.code, "allow-code", "run commands, and Python in a sandbox; =unsandboxed runs Python without one")
	flags.Lookup("allow-code").NoOptDefVal = "sandboxed"
	_ = root.RegisterFlagCompletionFunc("theme", cobra.FixedCompletions(themes.Names(), cobra.ShellCompDirectiveDefault))

	addGroup(root, "Play", a.demoCommand(), a.initCommand(), a.checkCommand(), a.runCommand(), a.stepCommand(), a.resumeCommand(), a.rescoreCommand())
	addGroup(root, "Look",
		a.sessionsCommand(),
		a.showCommand(),
		a.triageCommand(),
		a.compareCommand(),
		a.minimizeCommand(),
		a.exportCommand(),
		a.diffCommand(),
		a.evaluatorsCommand(),
		a.deleteCommand(),
	)
	addGroup(root, "Review", a.reviewCommand(), a.queueCommand(), a.calibrateCommand())
	addGroup(root, "Share", a.pushCommand(), a.pullCommand(), a.mergeCommand())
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
