// Package console writes reports that are safe in a terminal, a CI log and a pull-request comment.
package console

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"audition/internal/plain"
)

// Printer writes lines. It keeps the first write error for Flush.
type Printer struct {
	out *bufio.Writer
}

// New returns a printer on w.
func New(w io.Writer) *Printer { return &Printer{bufio.NewWriter(w)} }

// Line writes exactly one line, whatever its arguments hold.
func (p *Printer) Line(format string, args ...any) {
	fmt.Fprintln(p.out, harmless(fmt.Sprintf(format, args...)))
}

// Blank writes an empty line.
func (p *Printer) Blank() { fmt.Fprintln(p.out) }

// Table writes rows in columns, indented by two spaces.
func (p *Printer) Table(rows [][]string) { p.table(rows, columnWidths(rows), "  ") }

// usualWidth is that of a terminal that nobody has widened.
const usualWidth = 80

// Note writes an indented text, wrapped between words.
func (p *Printer) Note(text string) {
	line := " "
	for i, word := range strings.Split(text, " ") {
		if i > 0 && uniseg.StringWidth(line+" "+word) > usualWidth {
			p.Line("%s", line)
			line = "   "
		}
		line += " " + word
	}
	p.Line("%s", line)
}

// TightTable is Table for 80 columns. The gaps give way first, and then the names in one column, as long as they stay distinct.
func (p *Printer) TightTable(rows [][]string, names int) {
	widths, gap, total := columnWidths(rows), "  ", 0
	for _, width := range widths {
		total += len(gap) + width
	}
	if total > usualWidth {
		gap, total = " ", total-len(widths)
	}
	if width := widths[names] - (total - usualWidth); total > usualWidth {
		cut, seen := slices.Clone(rows), map[string]bool{}
		for i, row := range rows {
			cut[i] = slices.Clone(row)
			cut[i][names] = shortName(plain.Line(row[names]), width)
			seen[cut[i][names]] = true
		}
		if len(seen) == len(rows) {
			rows, widths = cut, columnWidths(cut)
		}
	}
	p.table(rows, widths, gap)
}

// shortName cuts from the middle, as a matrix's targets differ at either end.
func shortName(name string, width int) string {
	const narrowest = 16
	letters := []rune(name)
	width = max(width, narrowest)
	if len(letters) <= width {
		return name
	}
	head := (width - 1) / 3
	return string(letters[:head]) + "…" + string(letters[len(letters)-(width-1-head):])
}

func columnWidths(rows [][]string) (widths []int) {
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(plain.Line(cell)))
		}
	}
	return widths
}

func (p *Printer) table(rows [][]string, widths []int, gap string) {
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			cell = plain.Line(cell)
			line.WriteString(gap + cell + strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)))
		}
		p.Line("%s", line.String())
	}
}

// Flush writes what is buffered.
func (p *Printer) Flush() error { return p.out.Flush() }

// harmless makes one line that is safe in a log.
func harmless(line string) string {
	return strings.TrimRight(plain.Log(strings.ReplaceAll(plain.Text(line), "\n", " ")), " ")
}
