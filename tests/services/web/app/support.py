"""Using the pages as a person does."""


def begin(page, title, opponent="here", **options):
    page.select_option("[name=opponent]", opponent)
    if options:
        page.get_by_label(f"Options for {title}").click()
        for name, value in options.items():
            page.fill(f"dialog [name={name}]", value)
        page.keyboard.press("Enter")
    else:
        page.get_by_label(f"Play {title}").click()
    page.wait_for_selector(".stage > *")
    return page


def moves(page, count):
    """The list of moves, once it has that many."""
    page.wait_for_function("n => document.querySelectorAll('.moves li').length === n", arg=count)
    return page.locator(".moves li").all_inner_texts()


def click(page, *cells):
    for cell in cells:
        page.click(f'.live[data-pick="{cell}"]')
