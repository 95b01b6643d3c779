import re


def test_the_guide_s_examples_run_in_order(guide):
    examples = re.findall(r"^```python\n(.*?)^```", guide, re.DOTALL | re.MULTILINE)
    assert len(examples) >= 8
    names = {"__name__": __name__}
    for number, example in enumerate(examples, 1):
        exec(compile(example, f"example {number} of python.md", "exec"), names)
    tests = [function for name, function in names.items() if name.startswith("test_")]
    assert tests
    for test in tests:
        test()
