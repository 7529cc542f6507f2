package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"audition/engine/report"
	"audition/internal/app"
)

type exportFlags struct {
	format, path, baseline string
	options                report.ExportOptions
}

func (p *program) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export [S]",
		Short: "Write a session as JSON, JUnit, Markdown, HTML, CSV or another tool's results",
		Long: `Writes a stored session in another format, to standard output or to a file. With no session
named, it takes the latest.`,
		Example: `  audition export latest --format junit > results.xml
  audition export latest -o report.html --baseline main`,
		Args:              needs(0, 1),
		ValidArgsFunction: p.completeSessions,
		RunE:              func(_ *cobra.Command, args []string) error { return p.export(sessionArgument(args), f) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.format, "format", "f", "", strings.Join(report.Formats(), ", ")+" (default: by the ending of -o, else json)")
	flags.StringVarP(&f.path, "output", "o", "", "write to this file instead of standard output")
	flags.StringVar(&f.baseline, "baseline", "", "add a comparison with this session to json, markdown or html")
	flags.BoolVar(&f.options.Traces, "traces", false, "add requests, responses and judges' prompts to json")
	flags.BoolVar(&f.options.Suite, "suite", false, "add the suite as it was run to json")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (p *program) export(ref string, f exportFlags) error {
	format, err := f.chosenFormat(p.json)
	if err != nil {
		return err
	}
	export := app.Export{Session: ref, Format: format, Baseline: f.baseline, Options: f.options}
	if f.path == "" {
		return p.write(func(w io.Writer) error { return p.app.ExportTo(w, export) })
	}
	return p.app.ExportFile(f.path, export)
}

func (f *exportFlags) chosenFormat(wantsJSON bool) (string, error) {
	format := strings.ToLower(f.format)
	if f.path == "-" {
		f.path = ""
	}
	switch {
	case format == "" && f.path == "":
		return "json", nil
	case format == "":
		format, err := report.FormatFor(f.path)
		if err != nil {
			return "", fmt.Errorf("%w, or give --format", err)
		}
		return format, nil
	case !slices.Contains(report.Formats(), format):
		return "", fmt.Errorf("unknown format %q; use one of %s", f.format, strings.Join(report.Formats(), ", "))
	case wantsJSON && f.path == "" && !slices.Contains([]string{"json", "levelapp", "lex-eval"}, format):
		return "", errors.New("--json asks for JSON and --format for something else; leave one of them out")
	}
	return format, nil
}
