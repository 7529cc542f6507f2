package report

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"audition/engine/eval"
)

// ExportOptions adds to an export.
type ExportOptions struct {
	// Baseline adds a comparison to json, markdown and html.
	Baseline *eval.Session
	// Suite adds the suite as run to json; Traces keeps its requests, responses and judges' prompts.
	Suite, Traces bool
}

type format struct {
	name       string
	extensions []string
	write      func(io.Writer, *eval.Session, ExportOptions) error
}

func formats() []format {
	return []format{
		{"json", []string{".json"}, writeSessionJSON},
		{"levelapp", []string{".levelapp.json"}, writeLevelApp},
		{"lex-eval", []string{".lex-eval.json"}, writeLexEval},
		{"junit", []string{".xml"}, writeJUnit},
		{"markdown", []string{".md", ".markdown"}, writeMarkdown},
		{"csv", []string{".csv"}, writeCSV},
		{"html", []string{".html", ".htm"}, writeHTML},
	}
}

// Formats lists the names that Export takes.
func Formats() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// FormatFor picks a format by the end of a file's name.
func FormatFor(path string) (string, error) {
	var known []string
	name, longest := "", 0
	for _, f := range formats() {
		known = append(known, f.extensions[0])
		for _, extension := range f.extensions {
			if len(extension) > longest && strings.HasSuffix(strings.ToLower(path), extension) {
				name, longest = f.name, len(extension)
			}
		}
	}
	if name == "" {
		return "", fmt.Errorf("cannot tell a format from the name %q; end it in one of %s", filepath.Base(path), strings.Join(known, ", "))
	}
	return name, nil
}

// Export writes a session in one of Formats.
func Export(w io.Writer, format string, s *eval.Session, o ExportOptions) error {
	for _, f := range formats() {
		if strings.EqualFold(f.name, format) {
			return f.write(w, s, o)
		}
	}
	return fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(Formats(), ", "))
}

// comparison is nil without a baseline. Where Compare gives an error, the comparison's Problem holds it.
func (o ExportOptions) comparison(s *eval.Session) *Comparison {
	if o.Baseline == nil {
		return nil
	}
	comparison, _ := Compare(o.Baseline, s)
	return &comparison
}

// causes lists the failures' groups, then the errors'.
func (o ExportOptions) causes(s *eval.Session) []Group {
	triage := Triage(s, nil)
	if o.Baseline != nil {
		triage.MarkNew(o.Baseline, s)
	}
	return append(triage.Groups, triage.Errors...)
}

func jsonEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

func writeIndented[T any](w io.Writer, value T) error {
	encoder := jsonEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// mean averages values as LevelApp and lex-eval do, to three decimals.
type mean struct {
	sum   float64
	count int
}

func (m mean) plus(value float64) mean { return mean{m.sum + value, m.count + 1} }

func (m mean) value() *float64 {
	if m.count == 0 {
		return nil
	}
	return new(rounded(m.sum/float64(m.count), 3))
}
