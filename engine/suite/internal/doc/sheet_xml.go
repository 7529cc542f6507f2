package doc

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheetFacts is what the library's stream of rows does not tell. Its other calls would, but they
// first give every row a cell for each column up to its last styled one, which may be 16,384.
type sheetFacts struct {
	// stored holds the cells that are no plain text: numbers, times, flags and formulas.
	stored map[place]storedCell
	merged []string
}

// place counts columns and rows from 1.
type place struct{ column, row int }

type storedCell struct {
	// kind is the file's own word: "" or n for a number, b, d, str, e.
	kind, value string
	style       int
	isFormula   bool
}

var errNoSheetFile = errors.New("a sheet is missing from it")

// sheetXML finds the file of a sheet within the workbook.
func sheetXML(book *excelize.File, name string) (data []byte, err error) {
	id := ""
	for _, listed := range book.WorkBook.Sheets.Sheet {
		if listed.Name == name {
			id = listed.ID
		}
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	folder := ""
	book.Pkg.Range(func(key, content any) bool {
		file, _ := key.(string)
		if listing, isBytes := content.([]byte); isBytes && path.Base(file) == "workbook.xml.rels" {
			folder, err = path.Dir(path.Dir(file)), xml.Unmarshal(listing, &links)
		}
		return folder == ""
	})
	for _, link := range links.Relationship {
		if link.ID != id {
			continue
		}
		file, fromRoot := strings.CutPrefix(strings.ReplaceAll(link.Target, `\`, "/"), "/")
		if !fromRoot {
			file = path.Join(folder, file)
		}
		content, _ := book.Pkg.Load(file)
		if data, found := content.([]byte); found {
			return data, nil
		}
	}
	return nil, errors.Join(err, errNoSheetFile)
}

// readFacts keeps the cells of the first width columns.
func readFacts(book *excelize.File, name string, width int) (sheetFacts, error) {
	facts := sheetFacts{stored: map[place]storedCell{}}
	data, err := sheetXML(book, name)
	if err != nil {
		return facts, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	var at place
	var cell storedCell
	inValue := false
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return facts, nil
		}
		if err != nil {
			return facts, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			inValue = token.Name.Local == "v"
			switch token.Name.Local {
			case "row":
				at = at.nextRow(attribute(token, "r"))
			case "c":
				at = at.nextCell(attribute(token, "r"))
				cell = storedCell{kind: attribute(token, "t")}
				cell.style, _ = strconv.Atoi(attribute(token, "s")) // none is 0
			case "f":
				cell.isFormula = true
			case "mergeCell":
				facts.merged = append(facts.merged, attribute(token, "ref"))
			}
		case xml.CharData:
			if inValue {
				cell.value += string(token)
			}
		case xml.EndElement:
			inValue = false
			isText := cell.kind == "s" || cell.kind == "inlineStr"
			if token.Name.Local == "c" && at.column <= width && (cell.isFormula || !isText && cell.value != "") {
				facts.stored[at] = cell
			}
		}
	}
}

// nextRow goes to the row of that number. Like a cell's name, it may be left out for the one that follows.
func (p place) nextRow(number string) place {
	if row, err := strconv.Atoi(number); err == nil {
		return place{row: row}
	}
	return place{row: p.row + 1}
}

func (p place) nextCell(name string) place {
	if column, _, err := excelize.CellNameToCoordinates(name); err == nil {
		return place{column, p.row}
	}
	return place{p.column + 1, p.row}
}

func attribute(element xml.StartElement, name string) string {
	for _, given := range element.Attr {
		if given.Name.Local == name {
			return given.Value
		}
	}
	return ""
}
