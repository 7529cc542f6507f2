// Audition is a terminal debugger for conversations with LLM systems.
package main

import (
	"os"

	"audition/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
