"""Each block against a slow, literal statement of its mathematics."""

import cmath
import math

import pytest
import torch
from torch import nn
from torch.nn import functional as F

from skypicket.models.blocks.dmtsa import Dmtsa, DynamicTanh, GatedFeedForward, Mona
from skypicket.models.blocks.lcnet import separable
from skypicket.models.blocks.mila import Mila
from skypicket.models.blocks.mses import DilatedDepthwise, DualDomainSelection, Mses
from skypicket.models.blocks.shape_iou import shape_iou_loss
from skypicket.models.blocks.stssa import Stssa

EPS = 1e-4


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def scrambled(block):
    """No gain is left at 0 or 1, where a wrong formula would pass."""
    for name, tensor in block.state_dict().items():
        if tensor.is_floating_point():
            tensor.copy_(
                torch.rand_like(tensor) + 0.5 if "running_var" in name else tensor + 0.3 * torch.randn_like(tensor)
            )
    return block.eval().requires_grad_(False)


def close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=2e-4, rtol=2e-4)


def normed(x, unit, stride=1, dilation=1, groups=1):
    """The convolution and BatchNorm of an ultralytics Conv, without its activation."""
    weight, bn = unit.conv.weight, unit.bn
    y = F.conv2d(x, weight, None, stride, dilation * (weight.shape[-1] // 2), dilation, groups)
    return F.batch_norm(y, bn.running_mean, bn.running_var, bn.weight, bn.bias, eps=bn.eps)


def test_separable_block_with_squeeze_and_excite():
    block, x = scrambled(separable(8, 12, 5, 2, excite=True)), torch.randn(2, 8, 7, 9)
    y = F.hardswish(normed(x, block[0], stride=2, groups=8))
    squeeze, _, excite, _ = block[1].gate
    y = y * ((excite(squeeze(F.adaptive_avg_pool2d(y, 1)).relu()) + 3).clamp(0, 6) / 6)
    assert squeeze.out_channels == 2
    close(block(x), F.hardswish(normed(y, block[2])))


def test_mila_is_quadratic_attention_with_rotary_positions():
    block, x = scrambled(Mila(256, 4)), 0.2 * torch.randn(1, 256, 2, 3)
    q, k = (F.elu(layer(x))[0] + 1 for layer in (block.query, block.key))
    places = [(row, column) for row in range(2) for column in range(3)]

    def rotated(vector, row, column):
        angles = [(row if j < 64 else column) * 10000 ** (-(j % 64) / 64) for j in range(128)]
        turned = [complex(vector[2 * j], vector[2 * j + 1]) * cmath.exp(1j * angle) for j, angle in enumerate(angles)]
        return torch.tensor([part for value in turned for part in (value.real, value.imag)])

    expected = x + block.local(x)
    for head in (slice(start, start + 64) for start in range(0, 256, 64)):
        for n in places:
            query = rotated(q[:, *n], *n)[head]
            total = sum(query.dot(rotated(k[:, *m], *m)[head]) * x[0, head, *m] for m in places)
            expected[0, head, *n] += total / sum(q[head, *n].dot(k[head, *m]) for m in places)
    close(block(x), expected)


@pytest.mark.parametrize(("scale", "expected"), [(0, 0.8892), (1, 0.8985)])
def test_shape_iou_worked_example(scale, expected):
    box, target = torch.tensor([[1.0, 1, 5, 4]]), torch.tensor([[0.0, 0, 8, 2]])
    assert shape_iou_loss(box, target, scale).item() == pytest.approx(expected, abs=1e-4)
    assert shape_iou_loss(target, target, scale).item() == pytest.approx(0, abs=1e-6)
    point = torch.zeros(1, 4, requires_grad=True)
    assert torch.autograd.grad(shape_iou_loss(point, torch.zeros(1, 4), scale), point)[0].isfinite().all()


def naive_selection(block, z):
    channels = z.shape[1]
    attention = torch.tanh(normed(torch.stack([z.max(1).values, z.mean(1)], 1), block.attention))
    wide = F.gelu(normed(F.gelu(normed(z, block.wide[0], 1, 2, channels)), block.wide[1], 1, 3, channels))
    g = attention * wide + F.gelu(normed(z, block.near, groups=channels))
    f = (block.contrast_gain * torch.tanh(g - F.adaptive_avg_pool2d(g, 1)) + block.contrast_bias) * g
    return block.selected_gain * f + block.input_gain * z


@pytest.mark.parametrize("size", [(20, 13), (4, 5)])
def test_mses_with_its_four_branches_one_by_one(size):
    block, x = scrambled(Mses(16)), torch.randn(2, 16, *size)
    enhance, branches = block.edges.enhance, [F.silu(normed(x, block.local))]
    for index, bins in enumerate((3, 6, 9, 12)):
        reduce, mix = block.edges.coarse[index]
        coarse = F.silu(normed(F.silu(normed(F.adaptive_avg_pool2d(x, bins), reduce)), mix, groups=4))
        u = F.interpolate(coarse, size, mode="bilinear", align_corners=True)
        own = slice(4 * index, 4 * index + 4)
        edges = F.conv2d(
            u - F.conv2d(u, torch.full((4, 1, 3, 3), 1 / 9), padding=1, groups=4), enhance.conv.weight[own]
        )
        bn = [
            tensor[own]
            for tensor in (enhance.bn.running_mean, enhance.bn.running_var, enhance.bn.weight, enhance.bn.bias)
        ]
        branches.append(u + F.batch_norm(edges, *bn, eps=enhance.bn.eps).sigmoid())
    close(block(x), x + F.silu(normed(naive_selection(block.select, torch.cat(branches, 1)), block.reduce)))


def test_a_fresh_selection_passes_its_input_through():
    z = torch.randn(2, 8, 6, 6)
    close(DualDomainSelection(8)(z), z)


@pytest.mark.parametrize(("kernel", "dilation"), [(5, 2), (7, 3)])
@pytest.mark.parametrize("size", [(64, 64), (48, 48), (7, 10)])
def test_dilated_depthwise_gradients_survive_bfloat16(kernel, dilation, size):
    padding = dilation * (kernel // 2)
    layer = DilatedDepthwise(32, 32, kernel, 1, padding, dilation, 32, bias=False).to(memory_format=torch.channels_last)
    x, pull = torch.randn(4, 32, *size), torch.randn(4, 32, *size)
    exact = F.conv2d(x, layer.weight.contiguous(), None, 1, padding, dilation, 32)
    close(layer(x), exact)
    with torch.autocast("cpu", torch.bfloat16):
        fast = layer(x.contiguous(memory_format=torch.channels_last))
    wanted, got = (torch.autograd.grad((y * pull).sum(), layer.weight)[0] for y in (exact, fast))
    assert (got - wanted).norm() < 0.02 * wanted.norm()


@pytest.mark.parametrize("standardise", [True, False])
def test_dynamic_tanh(standardise):
    block, x = scrambled(DynamicTanh(6, standardise=standardise)), 3 * torch.randn(2, 6, 3, 4) + 1
    inner = F.layer_norm(x, x.shape[1:], eps=EPS) if standardise else x
    close(block(x), block.gamma * torch.tanh(block.alpha * inner) + block.beta)


def test_mona():
    block, x = scrambled(Mona(8)), torch.randn(2, 8, 5, 4)
    standard = (x - x.mean(1, keepdim=True)) / (x.var(1, keepdim=True, correction=0) + 1e-5).sqrt()
    norm = standard * block.norm.weight[:, None, None] + block.norm.bias[:, None, None]
    u = block.down(block.norm_gain * norm + block.input_gain * x)
    u = u + torch.stack([F.conv2d(u, f.weight, f.bias, padding="same", groups=64) for f in block.filters]).mean(0)
    assert [f.kernel_size[0] for f in block.filters] == [3, 5, 7]
    close(block(x), x + block.up(F.gelu(u + block.mix(u))))


def test_gated_feed_forward():
    block, x = scrambled(GatedFeedForward(4)), torch.randn(2, 4, 5, 4)
    gate, value = (
        F.conv2d(F.conv2d(x, p[0].weight), p[1].weight, padding=1, groups=8) for p in (block.gate, block.value)
    )
    close(block(x), F.conv2d(gate * (1 + torch.erf(gate / math.sqrt(2))) / 2 * value, block.output.weight))


@pytest.mark.parametrize("screening", [True, False])
def test_stssa_token_by_token(screening):
    block, x = scrambled(Stssa(8, screening=screening)), torch.randn(1, 8, 2, 3)
    heads = block.project(x)[0].flatten(1).T.split(4, dim=1)  # each (tokens, channels)
    count = 6
    logits = [
        [t * (token**2 / ((w**2).mean(0) + EPS)).sum() / count for token in w]
        for t, w in zip(block.temperature.flatten(), heads, strict=True)
    ]
    outputs = []
    for w, pi in zip(heads, torch.tensor(logits).softmax(0), strict=True):
        u = w - w.mean(0)
        e = (u**2).mean(1)
        p = sum(weight * token for weight, token in zip((e / (e.mean() + EPS)).softmax(0), u, strict=True))
        c = torch.stack([(u[n] * p).mean() / (e[n] + EPS).sqrt() / ((p**2).mean() + EPS).sqrt() for n in range(count)])
        g = torch.sigmoid(4 * (c - c.mean()) / (c.var(correction=0) + EPS).sqrt()) if screening else torch.ones(count)
        r = pi * (1 - g)
        b = sum(r[n] * w[n] for n in range(count)) / count / (r.mean() + EPS)
        m = (sum(pi[n] * g[n] * w[n] ** 2 for n in range(count)) / count + r.mean() * b**2) / (pi.mean() + EPS)
        outputs.append(torch.stack([-pi[n] * w[n] / (1 + m) for n in range(count)]))
    close(block(x), block.output(torch.cat(outputs, 1).T.reshape(x.shape)))


def test_dmtsa_puts_norms_inside_and_adapters_outside_each_residual():
    attn, ffn, norm1, norm2, adapter1, adapter2 = (nn.Conv2d(3, 3, 1) for _ in range(6))
    block, x = Dmtsa(attn, ffn), torch.randn(1, 3, 2, 2)
    block.norm1, block.norm2, block.adapter1, block.adapter2 = norm1, norm2, adapter1, adapter2
    half = adapter1(x + attn(norm1(x)))
    close(block(x), adapter2(half + ffn(norm2(half))))
