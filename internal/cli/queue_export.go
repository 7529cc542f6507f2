package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/internal/files"
	"audition/internal/plain"
	"audition/internal/values"
	"audition/store"
)

// labelledRow is a row of lex-eval's dataset, with whatever else the item had.
type labelledRow struct {
	eval.Row
	Score       float64 `json:"label_score"`
	Category    string  `json:"label_category"`
	Explanation string  `json:"explanation"`
}

func (p *program) queueExportCommand() *cobra.Command {
	var format, path string
	cmd := p.onQueue("export NAME", "Write the completed items, for `run` and `calibrate`", func(_ *cobra.Command, args []string) error {
		items, err := p.store.Items(args[0])
		if err != nil {
			return p.queueError(err)
		}
		items = slices.DeleteFunc(items, func(item store.Item) bool { return item.Label == nil })
		content, err := queueExport(args[0], items, format, strings.ToLower(filepath.Ext(path)), p.json)
		if err != nil {
			return err
		}
		if path == "" {
			return p.write(content)
		}
		if err := files.Write(path, content); err != nil {
			return err
		}
		return output(p, struct {
			Queue string `json:"queue"`
			Count int    `json:"count"`
			Path  string `json:"path"`
		}{args[0], len(items), path}, oneLine("Wrote %s to %s.", plain.Count(len(items), "item"), path))
	})
	formats := []string{"json", "rows", "scripts"}
	cmd.Flags().StringVar(&format, "format", "", "json (lex-eval's dataset; the default), rows (one a line) or scripts (regression scripts)")
	cmd.Flags().StringVarP(&path, "output", "o", "", "write to this file; one ending in .jsonl gets rows")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// queueExport chooses what to write, so that a file's content suits its ending.
func queueExport(name string, items []store.Item, format, ending string, oneValue bool) (func(io.Writer) error, error) {
	rows := make([]labelledRow, len(items))
	for i, item := range items {
		item.Row.Label = nil
		rows[i] = labelledRow{item.Row, item.Label.Score, item.Label.Category, item.Label.Note}
	}
	lines := ending == ".jsonl" || ending == ".ndjson"
	switch {
	case !slices.Contains([]string{"", "json", "rows", "scripts"}, format):
		return nil, fmt.Errorf("there is no format %q; choose json, rows or scripts", format)
	case ending == ".csv" || ending == ".tsv" || (lines && cmp.Or(format, "rows") != "rows"):
		return nil, errors.New("name a file that ends in .json, or in .jsonl for rows")
	case lines || (format == "rows" && ending == "" && !oneValue):
		return jsonValues("", rows...), nil
	case format == "rows":
		return jsonValues("  ", rows), nil
	case format == "scripts":
		return scriptsExport(name, items)
	}
	return jsonValues("  ", struct {
		Queue string        `json:"queue"`
		Count int           `json:"count"`
		Rows  []labelledRow `json:"rows"`
	}{name, len(rows), rows}), nil
}

func scriptsExport(name string, items []store.Item) (_ func(io.Writer) error, err error) {
	scripts := make([]json.RawMessage, len(items))
	for i, item := range items {
		if scripts[i], err = suite.LabelledScript(fmt.Sprint(name, "-", item.ID), item.Row, *item.Label); err != nil {
			return nil, err
		}
	}
	return jsonValues("  ", map[string][]json.RawMessage{"scripts": scripts}), nil
}

func jsonValues[T any](indent string, items ...T) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := values.JSONEncoder(w)
		encoder.SetIndent("", indent)
		for _, value := range items {
			if err := encoder.Encode(value); err != nil {
				return err
			}
		}
		return nil
	}
}
