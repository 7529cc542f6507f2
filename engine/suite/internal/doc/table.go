package doc

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// maxTitleLines is how far down a header is looked for.
const maxTitleLines = 50

const separators = ",;\t|"

var errTooManyCells = errorAt(0, "holds more than %d cells, which is the limit; split it into several files", maxValues)

// IsTable reports whether a file of that name is read as CSV or as a workbook.
func IsTable(name string) bool {
	extension := filepath.Ext(name)
	return strings.EqualFold(extension, ".csv") || strings.EqualFold(extension, ".tsv") || IsWorkbook(name)
}

// IsWorkbook also holds for the kinds that cannot be read, so that the error says how to save them.
func IsWorkbook(name string) bool {
	return slices.Contains([]string{".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}, strings.ToLower(filepath.Ext(name)))
}

func errNoHeader(first header) error {
	return &Error{Line: max(first.line, 1), NoHeader: true, Message: fmt.Sprintf("has no header with a column that is known: this line has %.200q", strings.Join(first.names, ", "))}
}

// header is the line of a table that names its columns.
type header struct {
	names     []string
	known     int
	separator rune
	// spaced means that a space follows each separator, as people type it.
	spaced bool
	// line counts from 1, and end is the offset of the next line.
	line, end int
}

// parseTable reads CSV into a list of mappings, one for each row that is not empty.
func parseTable(text string, isColumn func(string) bool) (*Node, error) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	for line := range strings.Lines(text) {
		// The CSV reader would hold all of a line's cells before they could be counted.
		if len(line) > maxValues && slices.ContainsFunc(strings.Split(separators, ""), func(s string) bool { return strings.Count(line, s) > maxValues }) {
			return nil, errTooManyCells
		}
	}
	head := findHeader(text, isColumn)
	if head.known == 0 {
		return nil, errNoHeader(head)
	}
	table, err := head.rows(text[head.end:])
	var broken *csv.ParseError
	if errors.As(err, &broken) {
		return nil, errorAt(head.line+broken.StartLine, `a quoted cell is not closed; end it with a quote, and write a quote inside it as ""`)
	}
	return table, err
}

// findHeader takes the first line with two known columns, or else the first with one.
func findHeader(text string, isColumn func(string) bool) header {
	var best header
	number, end := 0, 0
	for line := range strings.Lines(text) {
		number, end = number+1, end+len(line)
		for _, separator := range separators {
			head := header{separator: separator, line: number, end: end}
			head.spaced = separator != '\t' && strings.Contains(line, string(separator)+" ")
			head.names, _ = head.reader(line, true).Read()
			best = best.orBetter(head, isColumn)
		}
		if best.known >= 2 || number == maxTitleLines {
			break
		}
	}
	return best
}

// orBetter prefers the line with more known columns. While none has any, it keeps the first with several cells, to be shown.
func (h header) orBetter(next header, isColumn func(string) bool) header {
	for i, name := range next.names {
		next.names[i] = strings.TrimSpace(name)
		if isColumn(next.names[i]) {
			next.known++
		}
	}
	if next.known > h.known || h.known == 0 && min(len(next.names), 2) > len(h.names) && !blank(next.names) {
		return next
	}
	return h
}

func (h header) reader(text string, lazyQuotes bool) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.TrimLeadingSpace = h.separator, h.spaced
	reader.FieldsPerRecord, reader.LazyQuotes = -1, lazyQuotes
	return reader
}

func (h header) rows(body string) (*Node, error) {
	table := &Node{Kind: List, Line: int32(h.line)}
	reader := h.reader(body, false)
	for values := 0; values <= maxValues; {
		start := reader.InputOffset()
		cells, err := reader.Read()
		var broken *csv.ParseError
		var line int
		switch {
		case errors.Is(err, io.EOF):
			doubtDots(table)
			return table, nil
		case errors.As(err, &broken) && errors.Is(err, csv.ErrBareQuote):
			// A quote inside an unquoted cell, as in 27" screen, can only be text.
			line = broken.StartLine
			cells, err = h.reader(strings.TrimRight(body[start:reader.InputOffset()], "\r\n"), true).Read()
		case err == nil:
			line, _ = reader.FieldPos(0)
		}
		if err != nil {
			return nil, err
		}
		if blank(cells) || slices.Equal(cells, h.names) {
			continue
		}
		row, err := h.row(cells, int32(h.line+line))
		if err != nil {
			return nil, err
		}
		table.Kids = append(table.Kids, row)
		if len(table.Kids) > maxItems {
			return nil, errTooLong(row.Line)
		}
		values += len(cells) + 1
	}
	return nil, errTooManyCells
}

func (h header) row(cells []string, line int32) (Node, error) {
	row := Node{Kind: Map, Line: line}
	if len(cells) > len(h.names) && !blank(cells[len(h.names):]) {
		return row, errorAt(line, "this row has %d cells but the header on line %d has %d; put quotes around a cell that holds %q",
			len(cells), h.line, len(h.names), h.separator)
	}
	for i, name := range h.names[:min(len(cells), len(h.names))] {
		if name != "" {
			row.Kids = append(row.Kids, Node{Kind: String, Line: line, Key: name, Text: cells[i], Cell: cellOfText(cells[i], h.separator)})
		}
	}
	return row, nil
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}
