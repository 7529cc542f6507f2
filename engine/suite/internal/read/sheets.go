package read

import (
	"cmp"
	"strings"

	"audition/engine/suite/internal/doc"
)

// CutSheet splits book.xlsx#Orders into the path of a workbook and the name of its sheet.
func CutSheet(path string) (file, sheet string) {
	for at := range len(path) {
		if path[at] == '#' && doc.IsWorkbook(path[:at]) && !PathExists(path) {
			return path[:at], strings.TrimSpace(path[at+1:])
		}
	}
	return path, ""
}

// parseWorkbook reads the sheet that the file was named with, or else that of the options.
func (l *Loader) parseWorkbook(data []byte) (*doc.Node, error) {
	l.SheetUsed = l.SheetUsed || l.namedSheet == ""
	return doc.ParseWorkbook(data, cmp.Or(l.namedSheet, l.Options.Sheet), l.isColumn)
}
