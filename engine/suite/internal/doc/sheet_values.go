package doc

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// numberFormat is what a cell's style makes of its number.
type numberFormat int

const (
	asGeneral numberFormat = iota
	asNumber
	asTime
	// asElapsed is a length of time, which has no other spelling than the one that is shown.
	asElapsed
)

var (
	// formatLiteral is what a format holds beside its codes: quoted and escaped text, colours, currencies and conditions.
	formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)`)
	elapsedCode   = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	wholeNumber   = regexp.MustCompile(`^-?\d+$`)
)

// sheetValues turns what a workbook stores into values.
type sheetValues struct {
	book     *excelize.File
	from1904 bool
	formats  map[int]numberFormat
}

func newSheetValues(book *excelize.File) sheetValues {
	settings, _ := book.GetWorkbookProps() // without them, days count from 1900
	return sheetValues{book: book, from1904: settings.Date1904 != nil && *settings.Date1904, formats: map[int]numberFormat{}}
}

func (v sheetValues) format(style int) numberFormat {
	format, known := v.formats[style]
	if !known {
		format = v.readFormat(style)
		v.formats[style] = format
	}
	return format
}

func (v sheetValues) readFormat(index int) numberFormat {
	style, err := v.book.GetStyle(index)
	if err != nil {
		return asGeneral
	}
	if style.CustomNumFmt != nil {
		codes := formatLiteral.ReplaceAllString(*style.CustomNumFmt, "")
		switch {
		case elapsedCode.MatchString(*style.CustomNumFmt):
			return asElapsed
		case strings.ContainsAny(codes, "ymdhsYMDHS"):
			return asTime
		case strings.EqualFold(*style.CustomNumFmt, "general"):
			return asGeneral
		}
		return asNumber
	}
	// The numbers of the built-in formats, from ECMA-376, part 1, 18.8.30.
	switch id := style.NumFmt; {
	case id == 0 || id == 49:
		return asGeneral
	case id == 46:
		return asElapsed
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 45 <= id && id <= 47, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return asTime
	}
	return asNumber
}

// fill gives a node, which has the text that is shown, what its cell stores.
func (v sheetValues) fill(n *Node, stored storedCell) {
	cell := v.cell(stored)
	// A long number is shortened only for want of room, which nobody chose.
	if v.format(stored.style) == asGeneral && wholeNumber.MatchString(cell.Value) {
		n.Text = cell.Value
	}
	// The zeros before a postcode are part of it.
	if wholeNumber.MatchString(n.Text) && strings.TrimLeft(n.Text, "0") == cell.Value {
		cell.Value = n.Text
	}
	if cell.Value != "" && (cell.Value != n.Text || len(cell.Value) > keptDigits) {
		n.Cell = &cell
	}
}

func (v sheetValues) cell(stored storedCell) Cell {
	switch stored.kind {
	case "b":
		return Cell{Value: strconv.FormatBool(stored.value == "1" || stored.value == "true")}
	case "d":
		return Cell{Value: stored.value}
	case "", "n":
	default:
		return Cell{}
	}
	number, err := strconv.ParseFloat(stored.value, 64)
	format := v.format(stored.style)
	switch {
	case err != nil || math.IsInf(number, 0) || math.IsNaN(number) || format == asElapsed:
		return Cell{}
	case format == asTime:
		return Cell{Value: v.time(number)}
	case math.Abs(number) >= 1e15:
		digits := stored.value
		if !wholeNumber.MatchString(digits) {
			digits = strconv.FormatFloat(number, 'f', -1, 64)
		}
		const exactDigits = 17 // of a float
		significant := len(strings.Trim(digits, "-0"))
		return Cell{Value: digits, Rounded: significant <= keptDigits || len(digits) > exactDigits && digits != stored.value}
	}
	// A formula leaves 0.30000000000000004 where a spreadsheet sees 0.3.
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', keptDigits-1, 64), 64)
	return Cell{Value: strconv.FormatFloat(number, 'f', -1, 64)}
}

// time spells a count of days as a date, a time of day, or both.
func (v sheetValues) time(days float64) string {
	const dayInMillis = float64(24 * time.Hour / time.Millisecond)
	whole, part := math.Modf(days)
	date, err := excelize.ExcelDateToTime(whole, v.from1904)
	if err != nil {
		return ""
	}
	at := date.Add(time.Duration(math.Round(part*dayInMillis)) * time.Millisecond) // the library would round to seconds
	switch {
	case whole == 0 && at.Second() == 0:
		return at.Format("15:04")
	case whole == 0:
		return at.Format(time.TimeOnly)
	case part == 0:
		return at.Format(time.DateOnly)
	}
	return at.Format("2006-01-02T15:04:05.999")
}
