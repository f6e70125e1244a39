"""Small invented documents."""

OFFICES = [
    {
        "source": "oslo",
        "title": "The Oslo office",
        "date": "2021-03-01",
        "text": "The Oslo office opened in 1998 beside the harbour. It employs 55 people. "
        "Its canteen serves fish soup on Fridays.\n\nVisitors park under the library.",
    },
    {
        "source": "bergen",
        "title": "The Bergen office",
        "date": "2023-06-15",
        "text": "The Bergen office opened in 2011 on a hillside. It employs 23 people. "
        "Its canteen serves waffles on Tuesdays.",
    },
    {
        "source": "leave",
        "title": "Holiday policy",
        "text": "Staff get 27 days of paid holiday each year. Unused days expire at the end of March. "
        "Requests go to the team lead two weeks ahead.",
    },
    {
        "source": "history",
        "title": "Company history",
        "text": "Nordlys Tools was founded by Ingrid Halvorsen. The firm first made chisels and planes. "
        "Ingrid Halvorsen was born in Narvik in 1951. The engineer Per Moen was born in Bodø in 1960.",
    },
]

CHINESE = [
    {
        "source": "青山",
        "title": "青山茶厂",
        "text": "青山茶厂位于福建武夷山脚下，创办于1986年。茶厂现有员工一百二十人。厂长是林秀兰。主要产品是岩茶。",
    },
    {
        "source": "白鹭",
        "title": "白鹭书店",
        "text": "白鹭书店开在厦门的老城区。书店现有员工八人。每周六晚上举办读书会，参加者不需要付费。",
    },
]


def report(paragraphs=30):
    """A document of many passages, each about something else."""
    return [
        f"Station {number} measures the river at kilometre {number * 7}. Its gauge was replaced in {1950 + number}. "
        f"The keeper reads it every {number + 2} hours and posts the figure to the valley office."
        for number in range(paragraphs)
    ]


def sources(run):
    return [item.passage.source for item in run.record.evidence]


def delete_document(document):
    from search.ingest import actions

    actions.delete_documents(document.collection_id, [document.pk])
