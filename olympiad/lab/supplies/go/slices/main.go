// The lab's device plugin. Like NVIDIA's under its `mixed` strategy, it offers each MIG profile as
// a resource of its own, and hands a slice to a container by its CDI name.
//
// It reads the output of `nvidia-smi -L` on standard input. Its arguments only tell the workers'
// plugins apart in a list of processes.
package main

import (
	"context"
	"io"
	"log"
	"net"
	"os"
	"regexp"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

var sliceLine = regexp.MustCompile(`MIG (\S+) .*\(UUID: (\S+)\)`)

// A plugin serves the slices of one profile.
type plugin struct {
	api.UnimplementedDevicePluginServer
	slices []*api.Device
}

func (*plugin) GetDevicePluginOptions(context.Context, *api.Empty) (*api.DevicePluginOptions, error) {
	return &api.DevicePluginOptions{}, nil
}

func (p *plugin) ListAndWatch(_ *api.Empty, kubelet api.DevicePlugin_ListAndWatchServer) error {
	if err := kubelet.Send(&api.ListAndWatchResponse{Devices: p.slices}); err != nil {
		return err
	}
	<-kubelet.Context().Done()
	return nil
}

func (*plugin) Allocate(_ context.Context, asked *api.AllocateRequest) (*api.AllocateResponse, error) {
	answer := &api.AllocateResponse{}
	for _, container := range asked.ContainerRequests {
		given := &api.ContainerAllocateResponse{}
		for _, uuid := range container.DevicesIds {
			given.CdiDevices = append(given.CdiDevices, &api.CDIDevice{Name: "nvidia.com/gpu=" + uuid})
		}
		answer.ContainerResponses = append(answer.ContainerResponses, given)
	}
	return answer, nil
}

func offer(profile string, slices []*api.Device, kubelet api.RegistrationClient) {
	socket := profile + ".sock"
	os.Remove(api.DevicePluginPath + socket) // What the last plugin left, if it was killed.
	listener := must(net.Listen("unix", api.DevicePluginPath+socket))
	server := grpc.NewServer()
	api.RegisterDevicePluginServer(server, &plugin{slices: slices})
	go func() { log.Fatal(server.Serve(listener)) }()
	must(kubelet.Register(context.Background(), &api.RegisterRequest{
		Version: api.Version, Endpoint: socket, ResourceName: "nvidia.com/mig-" + profile,
	}))
	log.Printf("offering %d of %s", len(slices), profile)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	profiles := map[string][]*api.Device{}
	for _, line := range sliceLine.FindAllStringSubmatch(string(must(io.ReadAll(os.Stdin))), -1) {
		profiles[line[1]] = append(profiles[line[1]], &api.Device{ID: line[2], Health: api.Healthy})
	}
	plain := grpc.WithTransportCredentials(insecure.NewCredentials())
	kubelet := api.NewRegistrationClient(must(grpc.NewClient("unix://"+api.KubeletSocket, plain)))
	for profile, slices := range profiles {
		offer(profile, slices, kubelet)
	}
	select {}
}
