package server_test

import (
	"os"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == otherParserCommand {
		if err := runOtherParser(os.Args[2]); err != nil {
			os.Exit(1)
		}
		return
	}
	servicekit.Main(m)
}
