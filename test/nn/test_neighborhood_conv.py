import pytest

torch = pytest.importorskip("torch")

from torch.nn import functional
from torchvision.ops import deform_conv2d

from depthseg_ros.errors import InputError
from depthseg_ros.nn import NeighborhoodConv2d, SharedDepth

from support.operator import LAYERS, by_definition, check_gradients, random_case


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", LAYERS)
def test_follows_the_definition(shape, seed):
    layer, x, depth = random_case(shape, seed)
    ratio = (1.0, 0.6, 1.7)[seed]
    expected = by_definition(layer, x, depth, ratio)
    torch.testing.assert_close(
        layer(x, SharedDepth(depth, ratio)), expected.float(), atol=2e-5, rtol=0
    )
    exact = layer.double()(
        x.double(), SharedDepth(depth.double(), torch.tensor(ratio, dtype=torch.float64))
    )
    torch.testing.assert_close(exact, expected)


@pytest.mark.parametrize("shape", LAYERS)
def test_is_a_deformable_convolution_with_the_same_offsets_and_mask(shape):
    layer, x, depth = random_case(shape, 0)
    size, stride, dilation, sigma, d0 = layer.window
    valid = torch.where(depth.isfinite() & (depth > 0), depth, d0)
    centre = valid[:, :, ::stride, ::stride]
    radius = dilation * (d0 / centre).clamp(0.25, 4)
    rows, columns = (torch.arange(0, length, stride) for length in x.shape[2:])
    offsets, masks = [], []
    for a, b in torch.cartesian_prod(*[torch.arange(size) - size // 2] * 2):
        offsets += [(radius - dilation) * a, (radius - dilation) * b]
        across = (columns + radius * b) / (x.shape[3] - 1)
        down = (rows[:, None] + radius * a) / (x.shape[2] - 1)
        grid = 2 * torch.stack([across[:, 0], down[:, 0]], -1) - 1
        there = functional.grid_sample(valid, grid, padding_mode="border", align_corners=True)
        masks.append(torch.exp(-(((there - centre) / sigma) ** 2)))
    geometry = stride, dilation * (size // 2), dilation
    expected = deform_conv2d(
        x, torch.cat(offsets, 1), layer.weight, layer.bias, *geometry, torch.cat(masks, 1)
    )
    torch.testing.assert_close(layer(x, depth), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("depth", [2.0, 0.0, float("nan")])
@pytest.mark.parametrize("shape", LAYERS)
def test_is_a_plain_convolution_at_d0_and_without_readings(shape, depth):
    layer, x, _ = random_case(shape, 1)
    size, stride, dilation = shape[2:]
    expected = functional.conv2d(
        x, layer.weight, layer.bias, stride, dilation * (size // 2), dilation
    )
    torch.testing.assert_close(layer(x, torch.full_like(x[:, 0], depth)), expected)


@pytest.mark.parametrize("stride", [1, 2])
def test_gradients_of_features_depth_and_weights(stride):
    layer, x, _ = random_case((2, 2, 3, stride, 1), 2, size=(4, 5), batch=1)
    depth = 1.2 + 2 * torch.rand(1, 1, 4, 5)
    inputs = [t.detach().double().requires_grad_() for t in (x, depth, layer.weight, layer.bias)]

    def run(x, depth, weight, bias):
        return torch.func.functional_call(layer, {"weight": weight, "bias": bias}, (x, depth))

    assert torch.autograd.gradcheck(run, inputs)


def test_gradients_stay_finite_where_depth_is_missing():
    layer, x, depth = random_case(LAYERS[0], 3)
    layer(x.requires_grad_(), depth.requires_grad_()).square().sum().backward()
    assert all(t.grad.isfinite().all() and t.grad.any() for t in (x, depth, layer.weight))


def test_layers_of_one_window_share_a_plan():
    layer, _, depth = random_case(LAYERS[0], 0)
    shared = SharedDepth(depth)
    assert shared.plan(layer.window) is shared.plan(layer.window)
    loads = sum(len(group.taps) * len(group.pixels) for group in shared.plan(layer.window))
    assert loads + 1 == 25


def test_refuses_what_it_cannot_do():
    with pytest.raises(InputError, match="kernel_size must be odd"):
        NeighborhoodConv2d(3, 3, 4)
    with pytest.raises(InputError, match="sigma must be positive"):
        NeighborhoodConv2d(3, 3, 3, sigma=0)
    with pytest.raises(InputError, match="does not fit x"):
        NeighborhoodConv2d(3, 3, 3)(torch.ones(1, 3, 8, 8), torch.ones(1, 1, 4, 4))


@pytest.mark.parametrize("scale", ["bilinear", "discrete", "none"])
@pytest.mark.parametrize("locality", ["gaussian", "exponential", "step", "none"])
def test_the_papers_alternatives_follow_their_definitions(locality, scale):
    layer, x, depth = random_case(LAYERS[2], 3, locality=locality, scale=scale)
    expected = by_definition(layer, x, depth)
    check_gradients(layer, x, depth, lambda layer, *inputs: layer(*inputs))
    torch.testing.assert_close(layer(x, depth).double(), expected, atol=2e-5, rtol=0)
    torch.testing.assert_close(layer.double()(x.double(), depth.double()), expected)


@pytest.mark.parametrize("shape", LAYERS)
def test_the_cpu_kernel_and_its_backward_pass_agree_with_the_reference_across_tiles(shape):
    layer, x, depth = random_case(shape, 4, size=(97, 113), batch=3)
    actual = layer(x, depth)
    check_gradients(layer, x, depth, lambda layer, *inputs: layer(*inputs), tolerance=1e-3)
    expected = layer.double()(x.double(), depth.double())
    torch.testing.assert_close(actual.double(), expected, atol=1e-3, rtol=0)
