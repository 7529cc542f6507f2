package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"audition/engine"
	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/app"
	"audition/internal/plain"
)

func (p *program) diffCommand() *cobra.Command {
	metrics, all := metricsFlag{}, false
	cmd := &cobra.Command{
		Use:   "diff REFERENCE GENERATED",
		Short: "Compare two JSON or YAML documents field by field",
		Long: `Compares two JSON or YAML documents field by field. The items of a list are paired one to one,
in any order. Values match whatever their case and spacing, unless --metric says otherwise.

It exits with 0 if the documents agree, 1 if they differ, and 3 if a value could not be compared.`,
		Example: "  audition diff want.json got.json --metric issued=date --metric total=number:0.01 --metric items.name=fuzzy:0.9",
		Args:    needs(2, 2),
		RunE:    func(_ *cobra.Command, args []string) error { return p.diffFiles(args[0], args[1], metrics, all) },
	}
	cmd.Flags().Var(metrics, "metric", "a field's metric; add :0.9 for a threshold, or for number a tolerance (repeatable)")
	cmd.Flags().BoolVar(&all, "all", false, "also list the values that agree")
	return cmd
}

func (p *program) diffFiles(referencePath, generatedPath string, metrics metricsFlag, all bool) error {
	reference, referenceErr := suite.LoadJSON(referencePath)
	generated, generatedErr := suite.LoadJSON(generatedPath)
	if err := errors.Join(referenceErr, generatedErr); err != nil {
		return err
	}
	diff, err := engine.Diff(reference, generated, metrics)
	if err != nil {
		return err
	}
	if err := output(p, diff, func(w io.Writer) error { return writeDocumentDiff(w, diff, all) }); err != nil {
		return err
	}
	return app.StatusOutcome(diff.Status())
}

func writeDocumentDiff(w io.Writer, diff engine.DocumentDiff, all bool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	agreeing := 0
	for _, field := range diff.Fields {
		agrees := field.Status == string(eval.Passed)
		if agrees {
			agreeing++
		}
		if all || !agrees {
			detail := strings.TrimPrefix(strings.TrimPrefix(field.Reason, "missing; "), "not expected; ")
			fmt.Fprintf(table, "%s\t%s\t%s\n", field.Status, plain.Line(cmp.Or(field.Path, "(document)")), plain.Text(detail))
		}
	}
	fmt.Fprintf(table, "%d of %s agree: precision %s, recall %s, F1 %s\n", agreeing, plain.Count(len(diff.Fields), "value"),
		plain.Percent(diff.Precision), plain.Percent(diff.Recall), plain.Percent(diff.F1))
	return table.Flush()
}

// metricsFlag collects FIELD=NAME, each with an optional :NUMBER.
type metricsFlag map[string]eval.FieldMetric

func (metricsFlag) String() string { return "" }
func (metricsFlag) Type() string   { return "FIELD=NAME" }
func (m metricsFlag) Set(text string) error {
	field, choice, _ := strings.Cut(text, "=")
	name, setting, adjusted := strings.Cut(choice, ":")
	number, err := strconv.ParseFloat(setting, 64)
	if field == "" || name == "" || strings.Contains(name, "=") || (adjusted && err != nil) {
		return errors.New("write one FIELD=NAME for each --metric, such as issued=date or total=number:0.01")
	}
	metric := eval.FieldMetric{Metric: name}
	if strings.EqualFold(name, "number") {
		metric.Tolerance = number
	} else if adjusted {
		metric.Threshold = &number
	}
	m[field] = metric
	return nil
}
