package doc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Cell is what lies behind the text of a table's cell, where the two differ. Prose takes
// the text, which is what a person sees. Ids, order and numbers take the value.
type Cell struct {
	// Value is a number as JSON writes it, a time as ISO 8601 does, or true or false.
	Value string
	// Doubt, if set, says why the value cannot be known, and how to mend that. It continues "the cell ...".
	Doubt string
	// Rounded marks a number whose last digits a spreadsheet may have dropped.
	Rounded bool
	// Guessed marks a value that is read from text, which is all that CSV keeps.
	Guessed bool
}

// CellValue is the value of a table's cell, and Flat for anything else.
func (n *Node) CellValue() string {
	if n != nil && n.Cell != nil && n.Cell.Value != "" {
		return n.Cell.Value
	}
	return n.Flat()
}

// CellID is CellValue for an id, which stays as it is written where it is text.
func (n *Node) CellID() string {
	if n != nil && n.Cell != nil && n.Cell.Guessed {
		return strings.TrimSpace(n.Text)
	}
	return strings.TrimSpace(n.CellValue())
}

// LostDigits says what is wrong with a column of ids that a spreadsheet has rounded, or gives nil.
// One long id that ends in 0 is chance, if another does not.
func LostDigits(ids []*Node) (first *Node, problem string) {
	for _, id := range ids {
		switch {
		case id == nil || id.Cell == nil:
		case id.Cell.Rounded && first == nil:
			first = id
		case !id.Cell.Rounded && !id.Cell.Guessed && len(id.Cell.Value) > keptDigits:
			return nil, ""
		}
	}
	if first == nil {
		return nil, ""
	}
	return first, fmt.Sprintf("%s is the number %s, which %s", first.Key, first.CellID(), roundedAdvice)
}

// keptDigits is how many digits of a number a spreadsheet keeps.
const keptDigits = 15

const roundedAdvice = "has lost its last digits in a spreadsheet; format the column as text, and enter or import it again"

var (
	plainDecimal = regexp.MustCompile(`^-?\d+(?:\.\d+)?$`)
	asDebt       = regexp.MustCompile(`^(?:\(\d[\d.,]*\)|\d[\d.,]*-)$`)
	shortened    = regexp.MustCompile(`^\d(?:[.,]\d+)?E\+1[1-9]$`)
	commaDecimal = regexp.MustCompile(`^-?\d+,\d+$`)
	oneGroup     = regexp.MustCompile(`^-?[1-9]\d{0,2}[,.]\d{3}$`)
	// groupedBy matches thousands that are set apart, in each of the usual ways, with any decimals after the other mark.
	groupedByComma = regexp.MustCompile(`^-?[1-9]\d{0,2}(?:,\d{2})*(?:,\d{3})+(?:\.\d+)?$`)
	groupedByDot   = regexp.MustCompile(`^-?[1-9]\d{0,2}(?:\.\d{3})+,\d+$`)
	groupedBySpace = regexp.MustCompile(`^-?[1-9]\d{0,2}(?:(?:[\x{a0}\x{202f}'’]\d{3})+(?:[.,]\d+)?|(?: \d{3})+[.,]\d+)$`)
)

// cellOfText reads a number that a spreadsheet has written into CSV as it showed it. It gives nil for any other text.
// Spreadsheets part cells by semicolons where the comma marks decimals.
func cellOfText(text string, separator rune) *Cell {
	const longestNumber = 40
	text = strings.TrimSpace(text)
	if text == "" || len(text) > longestNumber || !strings.ContainsFunc(text, unicode.IsDigit) || plainDecimal.MatchString(text) {
		return nil
	}
	text = strings.Replace(width.Narrow.String(text), "\u2212", "-", 1)
	withoutCommas, withDot := strings.ReplaceAll(text, ",", ""), strings.Replace(text, ",", ".", 1)
	cell := &Cell{Guessed: true}
	switch {
	case plainDecimal.MatchString(text):
		cell.Value = text
	case asDebt.MatchString(text):
		cell.Doubt = "may be a negative number; if so, write the minus sign before it"
	case shortened.MatchString(text):
		cell.Rounded, cell.Doubt = true, roundedAdvice
	case oneGroup.MatchString(text):
		cell.Doubt = fmt.Sprintf("may mean %s or %s; write the one that you mean", withoutCommas, withDot)
	case commaDecimal.MatchString(text) && separator == ';':
		cell.Value = withDot
	case commaDecimal.MatchString(text):
		cell.Doubt = "may have a decimal comma; if so, write " + withDot
	case groupedByComma.MatchString(text) && strings.Contains(text, "."):
		cell.Value = withoutCommas
	case groupedByComma.MatchString(text):
		cell.Doubt = "may be one number or a list; if it is one, write " + withoutCommas
	case groupedByDot.MatchString(text):
		cell.Value = strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
	case groupedBySpace.MatchString(text):
		cell.Value = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "").Replace(withDot)
	default:
		return nil
	}
	return cell
}

// doubtDots marks a number such as 1.234 in a table whose other numbers have a decimal comma.
func doubtDots(table *Node) {
	hasComma := func(cell Node) bool {
		return cell.Cell != nil && cell.Cell.Value != "" && (commaDecimal.MatchString(cell.Text) || groupedByDot.MatchString(cell.Text))
	}
	if !slices.ContainsFunc(table.Kids, func(row Node) bool { return slices.ContainsFunc(row.Kids, hasComma) }) {
		return
	}
	for _, row := range table.Kids {
		for i := range row.Kids {
			cell := &row.Kids[i]
			if cell.Cell == nil && oneGroup.MatchString(cell.Text) {
				whole := strings.ReplaceAll(cell.Text, ".", "")
				cell.Cell = &Cell{Guessed: true, Doubt: fmt.Sprintf("may mean %s, as the table has decimal commas; write that, or %s0", whole, cell.Text)}
			}
		}
	}
}
