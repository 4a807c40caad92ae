import statistics
import time


def median_ms(question, one_pass):
    times = []
    for _ in range(question["warmUp"] + question["passes"]):
        start = time.perf_counter()
        one_pass()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[question["warmUp"] :])
