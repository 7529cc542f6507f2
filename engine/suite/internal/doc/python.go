package doc

import "audition/engine/internal/message"

// UnquoteCell is Unquote that also reads a list or mapping as Python prints it, which is how pandas saves one.
func (n *Node) UnquoteCell() bool {
	if !n.Is(String) || n.Unquote() {
		return n != nil && n.Kind >= List
	}
	literal, isLiteral := message.Python(n.Text)
	cell := Node{Kind: String, Line: n.Line, Key: n.Key, Text: string(literal)}
	if !isLiteral || !cell.Unquote() {
		return false
	}
	*n = cell
	return true
}
