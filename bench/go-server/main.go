// A grpc-go server that answers from memory, as the baseline of the loop benchmark.
// Usage: go-server ANSWERS.json SOCKET
package main

import (
	"context"
	"encoding/json"
	"log"
	"net"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
)

type answers struct {
	Service string
	// Encoded ahead, by method.
	Replies     map[string][]byte
	ProviderIDs []string
}

// field returns a message's first field if that is field 1, as Go's encoder puts it. Labels are never decoded.
func field(message []byte) []byte {
	number, _, size := protowire.ConsumeTag(message)
	if number != 1 {
		return nil
	}
	value, _ := protowire.ConsumeBytes(message[size:])
	return value
}

// asIs lends a request's bytes to a function, and sends a reply's bytes unchanged.
type asIs struct{}

func (asIs) Name() string { return "proto" }

func (asIs) Marshal(reply any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(reply.([]byte))}, nil
}

func (asIs) Unmarshal(data mem.BufferSlice, use any) error {
	request := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer request.Free()
	use.(func([]byte))(request.ReadOnlyData())
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	text, err := os.ReadFile(os.Args[1])
	check(err)
	var known answers
	check(json.Unmarshal(text, &known))
	isOurs := map[string]bool{}
	for _, id := range known.ProviderIDs {
		isOurs[id] = true
	}

	service := grpc.ServiceDesc{ServiceName: known.Service}
	for method, reply := range known.Replies {
		handle := func(_ any, _ context.Context, read func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
			answer := reply
			err := read(func(request []byte) {
				if method == "NodeGroupForNode" && !isOurs[string(field(field(request)))] {
					answer = nil
				}
			})
			return answer, err
		}
		service.Methods = append(service.Methods, grpc.MethodDesc{MethodName: method, Handler: handle})
	}

	server := grpc.NewServer(
		grpc.ForceServerCodecV2(asIs{}),
		// Spares each call a new goroutine, and the pings that would size the windows.
		grpc.NumStreamWorkers(1),
		grpc.StaticConnWindowSize(1<<24),
		grpc.StaticStreamWindowSize(1<<24),
	)
	server.RegisterService(&service, nil)
	listener, err := net.Listen("unix", os.Args[2])
	check(err)
	check(server.Serve(listener))
}
