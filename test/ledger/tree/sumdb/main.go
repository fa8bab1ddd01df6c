// Checks checkpoints and proofs with the packages behind Go's checksum database.
// It reads one question a line, as JSON, and prints one answer a line.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type question struct {
	Ask, Key, Note string
	ID, Seed       []byte
	Seq, Size      int64
	Root, Older    tlog.Hash
	Proof          []tlog.Hash
}

func answer(q question) (string, error) {
	switch q.Ask {
	case "open":
		verifier, err := note.NewVerifier(q.Key)
		if err != nil {
			return "", err
		}
		opened, err := note.Open([]byte(q.Note), note.VerifierList(verifier))
		if err != nil {
			return "", err
		}
		return opened.Text, nil
	case "sign":
		secret, _, err := note.GenerateKey(bytes.NewReader(q.Seed), q.Key)
		if err != nil {
			return "", err
		}
		signer, err := note.NewSigner(secret)
		if err != nil {
			return "", err
		}
		signed, err := note.Sign(&note.Note{Text: q.Note}, signer)
		return string(signed), err
	case "inclusion":
		return "ok", tlog.CheckRecord(q.Proof, q.Size, q.Root, q.Seq-1, tlog.RecordHash(q.ID))
	case "consistency":
		return "ok", tlog.CheckTree(q.Proof, q.Size, q.Root, q.Seq, q.Older)
	}
	panic(q.Ask)
}

func main() {
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var q question
		if err := in.Decode(&q); err != nil {
			panic(err)
		}
		text, err := answer(q)
		if err != nil {
			text = "refused"
		}
		line, _ := json.Marshal(text)
		fmt.Println(string(line))
	}
}
