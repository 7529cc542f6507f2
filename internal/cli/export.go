package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"audition/engine/eval"
	"audition/engine/report"
)

type exportFlags struct {
	format, path, baseline string
	options                report.ExportOptions
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export [S]",
		Short: "Write a session as JSON, JUnit, Markdown, HTML, CSV or another tool's results",
		Example: `  audition export latest --format junit > results.xml
  audition export latest -o report.html --baseline main`,
		Args:              needs(0, 1),
		ValidArgsFunction: a.completeSessions,
		RunE:              func(_ *cobra.Command, args []string) error { return a.export(sessionArgument(args), f) },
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

func (a *app) export(ref string, f exportFlags) error {
	format, err := f.chosenFormat(a.json)
	if err != nil {
		return err
	}
	stored, err := a.store.Find(ref)
	if err != nil {
		return err
	}
	session, err := stored.Load(f.options.Traces)
	if err != nil {
		return err
	}
	if slices.Contains([]string{"json", "markdown", "html"}, format) {
		if f.options.Baseline, err = a.baselineOf(&session, f.baseline); err != nil {
			return err
		}
	}
	content := func(w io.Writer) error { return report.Export(w, format, &session, f.options) }
	if f.path == "" {
		return a.write(content)
	}
	if isSameFile(f.path, stored.Path()) {
		return fmt.Errorf("%s is the session itself; give -o another name", f.path)
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return writeFile(f.path, content)
}

// baselineOf is the baseline that the user names, else the one that the session was run against, or nil.
func (a *app) baselineOf(session *eval.Session, named string) (*eval.Session, error) {
	ref := cmp.Or(named, session.Baseline)
	if ref == "" {
		return nil, nil
	}
	_, baseline, err := a.loadSession(ref)
	switch {
	case err == nil:
		return baseline, nil
	case named != "":
		return nil, fmt.Errorf("--baseline: %w", err)
	}
	a.notice("warning: the comparison is left out, as the baseline %s cannot be read here; name its file with --baseline", ref)
	return nil, nil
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

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
