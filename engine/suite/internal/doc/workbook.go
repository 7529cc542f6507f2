package doc

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"audition/internal/plain"
)

// sheet is a workbook's sheet, and the line that is its header.
type sheet struct {
	book *excelize.File
	name string
	head header
}

// ParseWorkbook reads a sheet as Parse reads CSV. With no name, it is the one visible sheet that has a header.
func ParseWorkbook(data []byte, name string, isColumn func(string) bool) (*Node, error) {
	// Equal limits keep the library from writing temporary files.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit: MaxBytes, UnzipXMLSizeLimit: MaxBytes, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, errWorkbook(err)
	}
	defer book.Close()
	names, err := sheetsToTry(book, name)
	if err != nil {
		return nil, err
	}
	best, err := bestSheets(book, names, isColumn)
	switch {
	case err != nil:
		return nil, err
	case len(best) == 0 && name != "":
		return nil, errorAt(0, "has nothing on the sheet %q", name)
	case len(best) == 0:
		return nil, errorAt(0, "is empty")
	case best[0].head.known == 0:
		return nil, errNoHeader(best[0].head)
	case len(best) > 1:
		names = nil
		for _, s := range best {
			names = append(names, s.name)
		}
		return nil, errorAt(0, "has a table on each of the sheets %s; choose one with --sheet NAME, or write #NAME after the file's name", quoted(names))
	}
	return best[0].table()
}

func sheetsToTry(book *excelize.File, name string) ([]string, error) {
	names := book.GetSheetList()
	if name == "" {
		return slices.DeleteFunc(names, func(name string) bool {
			visible, _ := book.GetSheetVisible(name)
			return !visible
		}), nil
	}
	at := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), strings.TrimSpace(name)) })
	if at < 0 {
		return nil, errorAt(0, "has no sheet %q; choose from %s", name, quoted(names))
	}
	return names[at : at+1], nil
}

func quoted(names []string) string {
	return plain.Excerpt(`"`+strings.Join(names, `", "`)+`"`, 400)
}

// bestSheets gives the sheets whose headers have the most known columns. Two are as good as any more.
func bestSheets(book *excelize.File, names []string, isColumn func(string) bool) (best []sheet, err error) {
	for _, name := range names {
		s := sheet{book: book, name: name}
		err := s.eachRow(func(number int, cells []string) bool {
			s.head = s.head.orBetter(header{names: cells, line: number}, isColumn)
			return s.head.known < 2 && number < maxTitleLines
		})
		switch {
		case err != nil:
			return nil, err
		case s.head.names == nil:
		case best == nil || min(s.head.known, 2) > min(best[0].head.known, 2):
			best = []sheet{s}
		case min(s.head.known, 2) == min(best[0].head.known, 2):
			best = append(best, s)
		}
	}
	return best, nil
}

func errWorkbook(err error) error {
	return errorAt(0, "cannot be read as a workbook (%v); save it as .xlsx with no password and within %d MiB unpacked, or as CSV", err, MaxBytes>>20)
}

// eachRow gives the cells as they are shown, until visit returns false. Rows count from 1.
func (s *sheet) eachRow(visit func(number int, cells []string) bool) error {
	rows, err := s.book.Rows(s.name)
	if err != nil {
		return errWorkbook(err)
	}
	for number, more := 1, true; more && rows.Next(); number++ {
		var cells []string
		cells, err = rows.Columns()
		more = err == nil && visit(number, cells)
	}
	err = errors.Join(err, rows.Close())
	if err != nil {
		return errWorkbook(err)
	}
	return nil
}

func (s *sheet) table() (*Node, error) {
	width := len(s.head.names)
	facts, err := readFacts(s.book, s.name, width)
	if err != nil {
		return nil, errWorkbook(err)
	}
	if err := s.checkFormulas(facts); err != nil {
		return nil, err
	}
	table, values := &Node{Kind: List, Line: int32(s.head.line)}, newSheetValues(s.book)
	// Only a column with a name has a place in a row.
	var columns []int
	for i, name := range s.head.names {
		if name != "" {
			columns = append(columns, i+1)
		}
	}
	var tooLarge error
	spanned := 0
	err = s.eachRow(func(number int, cells []string) bool {
		spanned += len(cells)
		if spanned > maxSpannedCells {
			tooLarge = errorAt(number, "has cells far to the right of its table in many rows; delete those columns")
			return false
		}
		cells = cells[:min(len(cells), width)]
		if number <= s.head.line || blank(cells) || s.head.isRepeatedBy(cells) {
			return true
		}
		row := Node{Kind: Map, Line: int32(number), Kids: make([]Node, len(columns))}
		for i, column := range columns {
			row.Kids[i] = Node{Kind: String, Line: row.Line, Key: s.head.names[column-1]}
			if column <= len(cells) {
				row.Kids[i].Text = cells[column-1]
			}
			if stored, found := facts.stored[place{column, number}]; found {
				values.fill(&row.Kids[i], stored)
			} else {
				row.Kids[i].Cell = cellOfText(row.Kids[i].Text, 0)
			}
		}
		table.Kids = append(table.Kids, row)
		if len(table.Kids) > maxItems {
			tooLarge = errTooLong(row.Line)
		} else if len(table.Kids)*len(columns) > maxValues {
			tooLarge = errTooManyCells
		}
		return tooLarge == nil
	})
	err = errors.Join(err, tooLarge)
	if err != nil {
		return nil, err
	}
	fillMerged(table, columns, facts.merged)
	return table, nil
}

// maxSpannedCells bounds the time that a small file can take, as the library counts out every empty cell before a full one.
const maxSpannedCells = 100_000_000

func (h header) isRepeatedBy(cells []string) bool {
	return slices.EqualFunc(cells, h.names, func(cell, name string) bool { return strings.TrimSpace(cell) == name })
}

// checkFormulas refuses a formula that a program wrote, which has no value, or a 0, until a spreadsheet opens it.
func (s *sheet) checkFormulas(facts sheetFacts) error {
	settings, _ := s.book.GetCalcProps()
	allStale := settings.FullCalcOnLoad != nil && *settings.FullCalcOnLoad
	var first place
	for at, cell := range facts.stored {
		if !cell.isFormula || at.row <= s.head.line || s.head.names[at.column-1] == "" {
			continue
		}
		stale := cell.value == "" && (allStale || cell.kind != "str") || cell.value == "0" && allStale
		if stale && (first.row == 0 || at.row < first.row || at.row == first.row && at.column < first.column) {
			first = at
		}
	}
	if first.row == 0 {
		return nil
	}
	name, _ := excelize.CoordinatesToCellName(first.column, first.row)
	return errorAt(first.row, "the formula in %s has no value yet; open the workbook in a spreadsheet and save it", name)
}

// fillMerged gives each row of a merged cell its content, as with one conversation's id beside all its turns.
func fillMerged(table *Node, columns []int, areas []string) {
	filled := 0
	for _, area := range areas {
		start, end, _ := strings.Cut(area, ":")
		column, top, startErr := excelize.CellNameToCoordinates(start)
		_, bottom, endErr := excelize.CellNameToCoordinates(end)
		cell, named := slices.BinarySearch(columns, column)
		first, found := slices.BinarySearchFunc(table.Kids, top, func(row Node, line int) int { return int(row.Line) - line })
		if startErr != nil || endErr != nil || !named || !found {
			continue
		}
		// Only areas that overlap, which no spreadsheet writes, could fill more cells than a table may have.
		for i := first + 1; i < len(table.Kids) && int(table.Kids[i].Line) <= bottom && filled < maxValues; i++ {
			from, to := &table.Kids[first].Kids[cell], &table.Kids[i].Kids[cell]
			to.Text, to.Cell = from.Text, from.Cell
			filled++
		}
	}
}
