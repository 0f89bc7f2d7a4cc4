from olympiad.components.marshal import code


def test_the_marshals_code_fits_its_config_map_with_room_to_grow():
    """Kubernetes refuses a ConfigMap of over 1 MiB, and then no hall can be deployed at all."""
    for files in (code.FILES, code.TORNADO_FILES):
        assert sum(len(f"{name}{text}".encode()) for name, text in files.items()) < 0.9 * 2**20
