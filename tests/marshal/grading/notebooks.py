import json


def notebook(*sources, kernel="python3"):
    cells = [
        {"cell_type": "code", "id": f"c{number}", "source": source, "metadata": {}}
        | {"outputs": [], "execution_count": None}
        for number, source in enumerate(sources)
    ]
    heading = {"cell_type": "markdown", "id": "m", "source": "Mine", "metadata": {}}
    about = {"kernelspec": {"name": kernel, "display_name": kernel}}
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": about, "cells": [heading, *cells]}
    )
