"""The inner loops that turn a window of samples into features, and features into odds of each cluster."""

import cython

if False:  # for linters; the .pxd supplies C's
    from math import exp, fabs, log
    from math import nan as NAN

LARGEST = cython.declare(cython.double, 1e12)  # a reading beyond this is garbage
FLOOR = cython.declare(cython.double, 1e-9)  # under every power, so that silence has a logarithm
FREEDOM = cython.declare(cython.double, 8.0)  # degrees, of Student's t: another day's run strays far from a centre


def pool(samples: cython.double[:, ::1], series: cython.double[:, ::1]) -> None:
    """Write the mean of each run of neighbouring channels to a row of `series`. Garbage is left out, or gives NaN."""
    width: cython.Py_ssize_t = samples.shape[1]
    groups: cython.Py_ssize_t = series.shape[0]
    i: cython.Py_ssize_t
    group: cython.Py_ssize_t
    channel: cython.Py_ssize_t
    total: cython.double
    count: cython.double
    for i in range(samples.shape[0]):
        for group in range(groups):
            total = count = 0.0
            for channel in range(group * width // groups, (group + 1) * width // groups):
                if fabs(samples[i, channel]) < LARGEST:
                    total += samples[i, channel]
                    count += 1
            series[group, i] = total / count if count else NAN


def moments(series: cython.double[:, ::1], stuck_is_dead: cython.bint, out: cython.double[:, ::1]) -> None:
    """Take each row's trend away, and write its mean, mean size, log variance and peakedness to its row of `out`.

    A lone NaN takes the value before it. A dead row, which is one with many, gets NaN and becomes zeros.
    """
    count: cython.Py_ssize_t = series.shape[1]
    middle: cython.double = (count - 1) / 2.0
    row: cython.Py_ssize_t
    i: cython.Py_ssize_t
    holes: cython.Py_ssize_t
    varies: cython.bint
    value: cython.double
    mean: cython.double
    size: cython.double
    slope: cython.double
    power: cython.double
    spread: cython.double
    for row in range(series.shape[0]):
        value = 0.0
        for i in range(count):
            if series[row, i] == series[row, i]:
                value = series[row, i]
                break
        holes, varies = 0, False
        mean = size = slope = power = spread = 0.0
        for i in range(count):
            if series[row, i] == series[row, i]:
                varies |= series[row, i] != value
                value = series[row, i]
            else:
                holes += 1
                series[row, i] = value
            mean += value
            size += fabs(value)
            slope += value * (i - middle)
        if 4 * holes > count or (stuck_is_dead and not varies):
            series[row, :] = 0.0
            out[row, :] = NAN
            continue
        mean /= count
        slope /= count * (middle + 1) * middle / 3
        for i in range(count):
            series[row, i] -= mean + slope * (i - middle)
            power += series[row, i] * series[row, i] / count
            spread += fabs(series[row, i]) / count
        out[row, 0] = mean
        out[row, 1] = size / count
        out[row, 2] = log(power + FLOOR)
        out[row, 3] = log((power + FLOOR) / (spread * spread + FLOOR))


def bands(spectra: cython.double[:, ::1], edges: cython.Py_ssize_t[::1], out: cython.double[:, ::1]) -> None:
    """Write log band powers to the last columns of each live row of `out`. Spectra hold real and imaginary parts."""
    first: cython.Py_ssize_t = out.shape[1] - edges.shape[0]
    row: cython.Py_ssize_t
    band: cython.Py_ssize_t
    end: cython.Py_ssize_t
    i: cython.Py_ssize_t
    power: cython.double
    for row in range(spectra.shape[0]):
        if out[row, 0] == out[row, 0]:
            for band in range(edges.shape[0]):
                end = 2 * edges[band + 1] if band + 1 < edges.shape[0] else spectra.shape[1]
                power = FLOOR
                for i in range(2 * edges[band], min(end, spectra.shape[1])):
                    power += spectra[row, i] * spectra[row, i]
                out[row, first + band] = log(power)


def squeeze(
    whole: cython.double[:, ::1],
    radius: cython.double,
    power: cython.double,
    places: cython.double[:, ::1],
    rests: cython.double[::1],
) -> None:
    """Write each row's first numbers to `places`, drawn in towards `radius`, and the others' squares to `rests`."""
    row: cython.Py_ssize_t
    i: cython.Py_ssize_t
    reach: cython.double
    for row in range(whole.shape[0]):
        reach, rests[row] = 1.0, 0.0
        for i in range(places.shape[1]):
            reach += whole[row, i] * whole[row, i]
        for i in range(places.shape[1], whole.shape[1]):
            rests[row] += whole[row, i] * whole[row, i]
        reach = exp(-power * log(reach / (radius * radius)))
        for i in range(places.shape[1]):
            places[row, i] = whole[row, i] * reach


def likelihoods(
    place: cython.double[::1],
    points: cython.double[:, ::1],
    owners: cython.Py_ssize_t[::1],
    shapes: cython.double[:, :, ::1],
    ids: cython.Py_ssize_t[::1],
    out: cython.double[::1],
) -> None:
    """Raise `out` at each id to the highest density of `place` under a Student's t about one of its points.

    A point has the shape and the id of its owner. A shape is lower triangular, and whitens offsets from the point.
    """
    size: cython.Py_ssize_t = place.shape[0]
    squared: cython.double
    height: cython.double
    offset: cython.double
    point: cython.Py_ssize_t
    owner: cython.Py_ssize_t
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    for point in range(points.shape[0]):
        owner, squared, height = owners[point], 0.0, 1.0
        for i in range(size):
            offset = 0.0
            for j in range(i + 1):
                offset += shapes[owner, i, j] * (place[j] - points[point, j])
            squared += offset * offset
            height *= shapes[owner, i, i]
        out[ids[owner]] = max(out[ids[owner]], height * exp(-(FREEDOM + size) / 2 * log(1 + squared / FREEDOM)))
